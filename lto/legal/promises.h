/* A function's attributes promise what it does not do. LLVM infers them from the function's own
 * instructions, which leaves out three things: what another thread does while the function waits,
 * what a replacement for an exported function does, and that malloc sets errno. LLVM gets by, since
 * it rarely sees both the call and the load that would suffer. A clone brings them together. */
#ifndef FUNCSPEC_LEGAL_PROMISES_H
#define FUNCSPEC_LEGAL_PROMISES_H

#include "lto/ir/body.h"

/* Finds the functions that wait or may be replaced, and all that call them. */
void fs_find_unvouched(struct fs_program *program);
/* In a body that was indexed later, marks calls to such functions as writes, and notes setjmp. */
void fs_distrust_calls(struct fs_body *body);

/* Whether the function, or a call's callee, may do more than its attributes say. */
bool fs_is_unvouched(const struct fs_program *program, LLVMValueRef function_or_call);
bool fs_may_set_errno(LLVMValueRef function_or_call);

#endif
