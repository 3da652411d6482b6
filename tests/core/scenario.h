/* Selection on a graph that a test has written out. */
#ifndef FUNCSPEC_TESTS_CORE_SCENARIO_H
#define FUNCSPEC_TESTS_CORE_SCENARIO_H

#include "lto/core/select.h"
#include "tests/core/check.h"

static inline struct fs_terms terms_for(int64_t budget_bytes) {
  return (struct fs_terms){
      .budget_bytes = budget_bytes, .most_clones = INT32_MAX, .min_gain = 1, .fuel = INT32_MAX};
}

/* A pinned function that main calls once with a constant, and the clone for it. */
static inline fs_id add_leaf(struct fs_graph *graph, int64_t bytes, double saved_cycles) {
  fs_id request = add_call(graph, 0, add_function(graph, bytes, true), BINDING({0, 7}), 1);
  return add_candidate(graph, request, bytes, saved_cycles);
}

/* Requires that exactly these clones are chosen, with this growth. */
#define assert_selects(graph, budget_bytes, growth_bytes, ...)                                     \
  do {                                                                                             \
    struct fs_plan plan_;                                                                          \
    fs_id expected_[] = {FS_NONE, __VA_ARGS__};                                                    \
    fs_plan_init(&plan_, graph);                                                                   \
    assert_int_equal(fs_select(&plan_, terms_for(budget_bytes)).count, COUNT(expected_) - 1);      \
    for (size_t i_ = 1; i_ < COUNT(expected_); i_++)                                               \
      assert_true(plan_.chosen[expected_[i_]]);                                                    \
    assert_int_equal(plan_.price.bytes, growth_bytes);                                             \
    fs_plan_free(&plan_);                                                                          \
  } while (0)

#endif
