/* How often each block of a walk runs. Loops whose trip count the walk reveals use it; the rest
 * are guessed. Only functions that bear on a candidate ever get here. */
#ifndef FUNCSPEC_IR_FREQUENCY_H
#define FUNCSPEC_IR_FREQUENCY_H

#include "lto/prove/walk.h"

/* counters.c */
struct fs_counts {
  double *trips;   /* by loop header: the trip count, if the walk reveals one; else 0 */
  bool *dependent; /* by loop header: the count is only a mean, over the loop around it */
  bool *steady;    /* by node: a constant in each copy of its loop, were that laid out flat */
};
struct fs_counts fs_count_loops(const struct fs_walk *walk);

struct fs_weights {
  double *frequency; /* by block, per entry of the walk */
  struct fs_counts counts;
};

struct fs_weights fs_weigh(const struct fs_walk *walk);
/* The header of the innermost loop around a block that lies wholly in the walk, or FS_NONE. */
fs_id fs_loop_in(const struct fs_walk *walk, fs_id block);
fs_id fs_outer_loop_in(const struct fs_walk *walk, fs_id header);

/* trips.c: the iterations of a loop under the walk's constants, or 0. */
uint64_t fs_count_trips(const struct fs_walk *walk, fs_id header);
/* A block that the walk finds to branch back to the header, or FS_NONE. */
fs_id fs_live_latch(const struct fs_walk *walk, fs_id header);
/* The iterations, with each hinted value at its median. */
uint64_t fs_likely_trips(const struct fs_body *body, fs_id header);
/* What LLVM knows, with nothing assumed. */
struct fs_llvm_trips fs_generic_trips(const struct fs_body *body, fs_id header);

#endif
