/* Trip counts under a binding. Scalar evolution gives most. It cannot see through a bound that is
 * reloaded in the loop, or a counter that is multiplied, so those loops are run for a few
 * iterations instead. The counts only steer estimates. */
#ifndef FUNCSPEC_HEAT_TRIPS_H
#define FUNCSPEC_HEAT_TRIPS_H

#include "lto/hints/hints.h"
#include "lto/prove/walk.h"

/* What LLVM knows of a loop, with nothing assumed. The next two take it as `generic`. */
struct fs_llvm_trips fs_generic_trips(const struct fs_body *body, fs_id header);
/* The iterations of a loop under the walk's constants, or 0. */
uint64_t fs_count_trips(const struct fs_walk *walk, fs_id header, struct fs_llvm_trips generic);
/* The iterations, with each hinted value at its median. */
uint64_t fs_likely_trips(struct fs_hinter *hinter, const struct fs_body *body, fs_id header,
                         struct fs_llvm_trips generic);
/* A block that the walk finds to branch back to the header, or FS_NONE. */
fs_id fs_live_latch(const struct fs_walk *walk, fs_id header);

#endif
