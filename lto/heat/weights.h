/* Lends a profile's branch probabilities to LLVM, as weights on a function's branches. A copy that
 * is made meanwhile keeps them. LLVM lays it out by them, and updates them as it unrolls or
 * vectorizes, so they also say how often the optimized copy's blocks run. */
#ifndef FUNCSPEC_HEAT_WEIGHTS_H
#define FUNCSPEC_HEAT_WEIGHTS_H

#include "lto/heat/frequency.h"

typedef fs_vec(struct fs_old_weights { LLVMValueRef branch, weights; }) fs_lent_weights;

/* Does nothing for a function that our profile has no counts of. */
fs_lent_weights fs_lend_weights(const struct fs_heat *heat, const struct fs_body *body,
                                struct fs_arena *arena);
void fs_take_back_weights(fs_lent_weights lent);

/* `weights` has one for each successor of the branch. */
void fs_set_weights(LLVMValueRef branch, const uint64_t *weights, uint32_t count);

#endif
