/* What a profile has measured, in place of what the engine would guess. */
#ifndef FUNCSPEC_IR_OBSERVED_H
#define FUNCSPEC_IR_OBSERVED_H

#include "lto/ir/body.h"

/* Whether a profile is being made or used, so that a value with no hint may still be guarded. */
bool fs_is_observing(const struct fs_program *program);
/* How often the function was entered, if that was measured. */
bool fs_observe_entries(const struct fs_body *body, double *entries);
/* Returns whether the probabilities of the body's edges are measured ones, setting any that LLVM's
 * own analysis did not have. */
bool fs_observe_branches(struct fs_body *body);

#endif
