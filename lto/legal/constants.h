/* Which constants a fact may hold, and which parameters it may be about. */
#ifndef FUNCSPEC_LEGAL_CONSTANTS_H
#define FUNCSPEC_LEGAL_CONSTANTS_H

#include "lto/ir/body.h"

bool fs_may_bind_parameter(const struct fs_body *body, fs_id parameter);
/* Whether a constant is one value, the same wherever and whenever it is used. */
bool fs_is_definite(const struct fs_program *program, LLVMValueRef constant);
bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant);
/* Whether a pointer that merely equals this constant may belong to another object. */
bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant);
/* Whether a value that equals this constant at run time behaves as the constant does. Two functions
 * with one address need not: the C library's aliases differ in what LLVM assumes of them, and those
 * that the linker folds may differ in what they leave undefined. */
bool fs_may_test_for(const struct fs_program *program, LLVMValueRef constant);

#endif
