/* What a caller may assume of a callee, and which calls may go to a clone. */
#ifndef FUNCSPEC_LEGAL_CALLS_H
#define FUNCSPEC_LEGAL_CALLS_H

#include "lto/ir/body.h"

/* The body that the call enters if its callee is `callee`, when their signatures agree. */
struct fs_body *fs_entered(const struct fs_program *program, LLVMValueRef call,
                           LLVMValueRef callee);
/* Whether callers may rely on what this body does. Another copy of an inline function may keep a
 * store that this one has optimized away, or give another value where the language allows two. */
bool fs_is_only_copy(const struct fs_body *body);
bool fs_may_redirect(LLVMValueRef call, const struct fs_body *callee);

#endif
