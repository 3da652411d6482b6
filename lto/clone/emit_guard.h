/* A guard tests a region's values where it starts, and calls the first clone that fits. If none
 * does, the function's own code goes on. */
#ifndef FUNCSPEC_CLONE_EMIT_GUARD_H
#define FUNCSPEC_CLONE_EMIT_GUARD_H

#include "lto/clone/clone.h"

/* Guards `function`, the host or a draft of it, for tried specs of the host's regions. `values`
 * holds each node's value in that function. With a guard at its entry, the function may become a
 * mere front, which jumps to a clone or to its old body without the cost of that body's prologue.
 * Returns the function that then holds the body, or null. */
LLVMValueRef fs_insert_guards(const struct fs_trials *trials, const struct fs_body *host,
                              fs_ids specs, LLVMValueRef function, const LLVMValueRef *values);

/* Whether a clone that has a switch is on. */
LLVMValueRef fs_read_switch(LLVMBuilderRef builder, const struct fs_clone *clone);

#endif
