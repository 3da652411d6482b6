/* A region is a part of a function that a guard can hand to a clone. It starts at one instruction.
 * A tail runs from there to the function's end; any other region has exits, where the clone
 * returns and the function goes on. */
#ifndef FUNCSPEC_IR_REGION_H
#define FUNCSPEC_IR_REGION_H

#include "lto/core/propose.h"
#include "lto/core/tuples.h"
#include "lto/ir/body.h"

struct fs_region {
  struct fs_body *body;
  fs_id unit;
  fs_id start; /* node */
  bool tail;
  bool after_unwind; /* a landing pad can lead to the start */
  bool *covers;      /* by block */
  fs_ids blocks;     /* the start's first, then in order */
  int64_t size_cost;

  fs_ids inputs;     /* nodes outside that it uses */
  fs_ids derived;    /* the pure ones behind those, which a clone could compute again; in order */
  fs_ids outputs;    /* nodes inside that are used outside */
  fs_ids slots;      /* what a guard could test */
  fs_binding proved; /* slots whose value needs no test */
  fs_sites sites;    /* the likely tuples, with their shares of the entries */
};

static inline fs_id fs_region_first(const struct fs_region *region, fs_id block) {
  return block == region->blocks.at[0] ? region->start : region->body->blocks[block].first;
}
static inline bool fs_in_region(const struct fs_region *region, fs_id node) {
  fs_id block = region->body->nodes[node].block;
  return region->covers[block] && node >= fs_region_first(region, block);
}
/* It stands for what the clone checks by itself: see recheck.h. */
static inline bool fs_is_inner_slot(const struct fs_region *region, fs_id slot) {
  return slot < region->body->node_count && fs_in_region(region, slot);
}
static inline bool fs_leaves_region(const struct fs_region *region, fs_id edge) {
  fs_id to = region->body->edges.at[edge].to;
  return !region->covers[to] || to == region->blocks.at[0];
}

/* region.c. Shapes the region that starts at a node and takes in the given loops, or all that it
 * dominates if there are none. Returns null if no clone could stand for it. */
struct fs_region *fs_shape_region(struct fs_body *body, fs_id start, fs_ids loops,
                                  struct fs_arena *arena);

typedef fs_vec(struct fs_exit {
  fs_id terminator;
  unsigned successor;
}) fs_exits;
fs_exits fs_region_exits(const struct fs_region *region, struct fs_arena *arena);

/* Whether it is all of its function, so that its guard needs no stack frame. */
bool fs_is_whole(const struct fs_region *region);

/* placement.c: finds the regions worth a guard, and adds their requests to the graph. */
void fs_place_guards(struct fs_program *program, struct fs_proposer *proposer);

/* places.c: the hottest places for a guard, each before those that it leads to. */
struct fs_place {
  fs_id start;
  fs_ids loops;
  double frequency; /* of the hottest block that it is there for */
};
typedef fs_vec(struct fs_place) fs_places;
fs_places fs_find_places(const struct fs_body *body, uint32_t most, struct fs_arena *arena);

/* overlap.c. Whether the branches above the region are likely to let the binding's values by. */
bool fs_may_arrive(const struct fs_region *region, fs_binding binding);
/* The slot's likely value in a walk of the binding, or null: a reload that is not proved to give
 * the same value most likely does. */
LLVMValueRef fs_expected_in(const struct fs_walk *walk, fs_binding binding, fs_id slot);
/* Adds the guards' requests that a clone of the walked code, which has no guard, would pre-empt. */
void fs_displace_guards(const struct fs_walk *walk, fs_binding binding, fs_sites *displaced);

/* slots.c */
bool fs_is_source(const struct fs_body *body, fs_id node);
bool fs_may_want_guard(const struct fs_body *body);
void fs_find_slots(struct fs_region *region, struct fs_arena *arena);
/* The alignment at which a guard can load a fact's cell, once the facts before it have passed their
 * tests: 0 if that could fault, and 1 if it needs no load. */
unsigned fs_test_alignment(const struct fs_region *region, fs_binding binding, uint32_t fact);
/* Whether the guard can load every cell of the binding without a fault. */
bool fs_can_guard(const struct fs_region *region, fs_binding binding);
bool fs_is_proved(const struct fs_region *region, struct fs_fact fact);
/* The share of the region's entries that a clone with this binding could serve. */
double fs_guard_hits(const struct fs_region *region, fs_binding binding);
/* Adds the guard's cycles and bytes to an estimate. */
void fs_charge_guard(const struct fs_region *region, struct fs_spec *spec);

#endif
