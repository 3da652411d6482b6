/* cmocka, and the small helpers that the core's tests share. */
#ifndef FUNCSPEC_TESTS_CORE_CHECK_H
#define FUNCSPEC_TESTS_CORE_CHECK_H

#include "lto/core/graph.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define assert_near(actual, expected, tolerance)                                                   \
  do {                                                                                             \
    double actual_ = (actual), expected_ = (expected);                                             \
    if (!(fabs(actual_ - expected_) <= (tolerance) * fmax(fabs(expected_), 1)))                    \
      fail_msg("%s is %.10g, not %.10g", #actual, actual_, expected_);                             \
  } while (0)

/* A seeded number from 0 to `bound` - 1. */
static inline uint32_t draw(uint64_t *seed, uint32_t bound) {
  return (uint32_t)(fs_mix(*seed += 0x9e3779b97f4a7c15U) % bound);
}

/* BINDING({slot, value}, ...), by rising slot. */
#define BINDING(...)                                                                               \
  ((fs_binding){(struct fs_fact[]){__VA_ARGS__}, COUNT(((struct fs_fact[]){__VA_ARGS__})), 0})

/* ---- Graphs, written out ---- */

static inline struct fs_graph *new_graph(void) {
  struct fs_arena first = {0};
  struct fs_graph *graph = fs_new(&first, struct fs_graph, 1);
  graph->arena = fs_new(&first, struct fs_arena, 1);
  *graph->arena = first;
  return graph;
}

static inline void free_graph(struct fs_graph *graph) {
  struct fs_arena arena = *graph->arena;
  fs_arena_free(&arena);
}

static inline fs_id add_function(struct fs_graph *graph, int64_t bytes, bool pinned) {
  fs_id unit = fs_add_unit(graph);
  fs_original(graph, unit)->bytes = bytes;
  graph->units.at[unit]->pinned = pinned;
  return unit;
}

static inline fs_id add_main(struct fs_graph *graph) {
  fs_id unit = add_function(graph, 100, true);
  graph->units.at[unit]->heat = 1;
  return unit;
}

/* A call in the original of `caller`. */
static inline fs_id add_call(struct fs_graph *graph, fs_id caller, fs_id callee, fs_binding binding,
                             double frequency) {
  fs_id request = fs_request(graph, callee, binding);
  fs_push(graph->arena, fs_original(graph, caller)->sites, {request, frequency});
  return request;
}

static inline fs_id add_candidate(struct fs_graph *graph, fs_id id, int64_t bytes,
                                  double saved_cycles) {
  struct fs_spec *spec = fs_spec(graph, id);
  spec->estimated = spec->candidate = true;
  spec->bytes = bytes;
  spec->saved_cycles = spec->promise = saved_cycles;
  fs_push(graph->arena, fs_unit_of(graph, id)->candidates, id);
  return id;
}

/* A call in a clone, where its original knows nothing. */
static inline void add_passing(struct fs_graph *graph, fs_id clone, fs_id request,
                               double frequency) {
  fs_push(graph->arena, fs_spec(graph, clone)->sites, {request, frequency});
  if (fs_spec(graph, request)->binding.count)
    fs_push(graph->arena, fs_spec(graph, clone)->changes, {request, frequency});
}

#endif
