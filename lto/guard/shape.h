/* The shape of a region: its blocks, and the values that cross its border. */
#ifndef FUNCSPEC_GUARD_SHAPE_H
#define FUNCSPEC_GUARD_SHAPE_H

#include "lto/ir/region.h"

/* Shapes the region that starts at a node and takes in the given loops, or all that it dominates if
 * there are none. Returns null if no clone could stand for it. */
struct fs_region *fs_shape_region(struct fs_body *body, fs_id start, fs_ids loops,
                                  struct fs_arena *arena);

#endif
