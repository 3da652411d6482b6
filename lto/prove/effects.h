/* What is proved about memory: which instructions leave a cell alone, and where it can be read.
 * Hints play no part here. A wrong answer would be a miscompilation. */
#ifndef FUNCSPEC_IR_MEMORY_H
#define FUNCSPEC_IR_MEMORY_H

#include "lto/ir/body.h"

/* The tag, if it means the same in every function; else null. Fortran's hold within one call. */
LLVMValueRef fs_portable_tag(LLVMValueRef tag);

/* Marks the functions that may wait for another thread. */
void fs_find_waits(struct fs_program *program);

/* Those of `cells` that the node may write. `callee` is the target of a call, if it is known. */
uint64_t fs_kills(struct fs_body *body, fs_id id, LLVMValueRef callee, uint64_t cells);

/* The alignment at which a cell can be loaded just before `start`, or 0 if that could fault. The
 * binding's values are taken as tested already; with no binding, each call is assumed harmless
 * whose target a binding could give. */
unsigned fs_safe_alignment(const struct fs_body *body, fs_id start, const struct fs_cell *cell,
                           const fs_binding *binding);

#endif
