/* What a clone's loops are told about unrolling, now that their trip counts may be known. A user's
 * own pragma stays as it is. */
#ifndef FUNCSPEC_CLONE_LOOPS_H
#define FUNCSPEC_CLONE_LOOPS_H

#include "lto/heat/frequency.h"

void fs_release_loops(const struct fs_heat *heat, const struct fs_walk *walk);

#endif
