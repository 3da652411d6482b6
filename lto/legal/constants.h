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
/* Whether a guard or a late check may test for this constant. A value that equals it at run time
 * must behave as it does, and two functions with one address need not: the C library's aliases
 * differ in what LLVM assumes of them, and those that the linker folds may differ in what they
 * leave undefined. Nor may the test name what the linker would have discarded. */
bool fs_may_test_for(const struct fs_program *program, LLVMValueRef constant);
/* Must run once before fs_may_test_for. Trials take no new addresses, so its findings stay true. */
void fs_find_imported_types(struct fs_program *program);

#endif
