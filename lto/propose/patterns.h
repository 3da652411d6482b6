/* A pattern is a constant string or small table that a loop reads its way through, such as a
 * format. Walking the loop one iteration at a time shows what each iteration would be, were the
 * loop laid out over the pattern. A trial then peels that many iterations, and an ordinary walk
 * folds them. Peeling is right for any count, so nothing here bears on whether the clone is
 * correct. */
#ifndef FUNCSPEC_PROPOSE_PATTERNS_H
#define FUNCSPEC_PROPOSE_PATTERNS_H

#include "lto/prove/walk.h"

typedef fs_vec(const struct fs_walk *) fs_iterations;

/* A walk of each iteration of the loop. It is empty unless the loop reads a table that the walk
 * has bound, and soon ends. `steps` grows by the work done. */
fs_iterations fs_follow_pattern(const struct fs_walk *walk, fs_id header, int64_t *steps);

#endif
