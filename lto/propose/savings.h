/* What the constants of a walk do for one instruction. */
#ifndef FUNCSPEC_PROPOSE_SAVINGS_H
#define FUNCSPEC_PROPOSE_SAVINGS_H

#include "lto/prove/walk.h"

bool fs_folds_away(const struct fs_walk *walk, fs_id id);
/* The cycles that an instruction which stays saves each time it runs, of the `cycles` that it took.
 */
double fs_saving_of(const struct fs_walk *walk, const struct fs_node *node, double cycles);
/* The callee that a call made direct is expected to take in, or null. */
const struct fs_body *fs_inlined_by(const struct fs_walk *walk, const struct fs_node *call);

#endif
