/* A region is a part of a function that a guard can hand to a clone. It starts at one instruction.
 * A tail runs from there to the function's end; any other region has exits, where the clone
 * returns and the function goes on. */
#ifndef FUNCSPEC_IR_REGION_H
#define FUNCSPEC_IR_REGION_H

#include "lto/ir/body.h"

struct fs_region {
  struct fs_body *body;
  fs_id unit;
  fs_id start; /* node */
  bool tail;
  bool iteration;    /* it is one iteration of a loop, which only an estimate walks */
  bool after_unwind; /* a landing pad can lead to the start */
  bool *covers;      /* by block */
  fs_ids blocks;     /* the start's first, then in order */
  int64_t size_cost;
  double frequency; /* its entries per entry of its function */

  fs_ids inputs;     /* nodes outside that it uses */
  fs_ids derived;    /* pure nodes behind the inputs, which a clone could compute again; in order */
  fs_ids outputs;    /* nodes inside that are used outside */
  fs_ids slots;      /* what a guard could test */
  fs_binding proved; /* slots whose value needs no test */
  fs_sites sites;    /* the likely tuples, with their shares of the entries */
  bool checks_late;  /* its likeliest tuple asks for late checks */

  /* What the guard computes ahead of the region in order to test it; see guard/early.h. */
  fs_ids tested; /* the nodes before the region that the guard's tests may read */
  fs_vec(struct fs_early_step *) early_steps;
  struct fs_map early_ids; /* node -> index */
  /* What guard/intervals.c has found out about a load: the one that stands for it, and its writers.
   */
  struct fs_map early_forms, writer_ids;
  fs_vec(fs_ids) writers;
  fs_id callback; /* an indirect call, if it has harmless targets */
  fs_values harmless_targets;
  fs_vec(struct fs_slot_plan {
    fs_id slot;
    const void *plan;
  }) plans; /* what a kind has worked out about a slot that it offers */
};

static inline fs_id fs_region_first(const struct fs_region *region, fs_id block) {
  return block == region->blocks.at[0] ? region->start : region->body->blocks[block].first;
}
#define fs_each_in_region(id, region)                                                              \
  fs_each (block_, (region)->blocks)                                                               \
    for (fs_id id = fs_region_first(region, *block_); (id) < (region)->body->blocks[*block_].end;  \
         (id)++)
static inline bool fs_in_region(const struct fs_region *region, fs_id node) {
  fs_id block = region->body->nodes[node].block;
  return region->covers[block] && node >= fs_region_first(region, block);
}
static inline bool fs_leaves_region(const struct fs_region *region, fs_id edge) {
  fs_id to = region->body->edges.at[edge].to;
  return !region->covers[to] || to == region->blocks.at[0];
}

typedef fs_vec(struct fs_exit {
  fs_id terminator;
  unsigned successor;
}) fs_exits;
fs_exits fs_region_exits(const struct fs_region *region, struct fs_arena *arena);

bool fs_holds_loop(const struct fs_region *region);
/* Whether it is all of its function, so that its guard needs no stack frame. */
bool fs_is_whole(const struct fs_region *region);
/* Whether the fact needs no test where the region starts. */
bool fs_is_proved(const struct fs_region *region, struct fs_fact fact);

#endif
