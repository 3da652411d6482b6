/* Where a guard can stand: at a function's entry, where a hinted value first is at hand, or before
 * a loop nest. */
#ifndef FUNCSPEC_GUARD_POSITIONS_H
#define FUNCSPEC_GUARD_POSITIONS_H

#include "lto/hints/hints.h"

struct fs_position {
  fs_id start;
  fs_ids loops;
  double frequency; /* of the hottest block that it is there for */
};
typedef fs_vec(struct fs_position) fs_positions;

/* The hottest positions, each before those that it leads to. `frequency` is by block. */
fs_positions fs_find_positions(const struct fs_hinter *hinter, const struct fs_body *body,
                               const double *frequency, uint32_t most, struct fs_arena *arena);

#endif
