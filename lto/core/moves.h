/* Clones often pay only together: a caller that merely passes a constant on, a recursion, all the
 * clones that let an original die. So the selector adds moves, sets of candidates, not specs. */
#ifndef FUNCSPEC_CORE_MOVES_H
#define FUNCSPEC_CORE_MOVES_H

#include "lto/core/plan.h"

typedef fs_vec(fs_ids) fs_moves;

/* The most promising first, for a search that runs out of fuel. Every move lies within one group.
 * They live as long as the plan. */
fs_moves fs_list_moves(struct fs_plan *plan);

#endif
