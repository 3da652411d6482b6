/* Which callees a clone may take in. LLVM's inliner has finished by now, so its checks are ours to
 * make. */
#ifndef FUNCSPEC_LEGAL_INLINING_H
#define FUNCSPEC_LEGAL_INLINING_H

#include "lto/ir/body.h"

bool fs_may_inline(const struct fs_body *clone, const struct fs_body *callee);
/* For estimates: whether a trial is likely to inline the call. */
bool fs_is_expected_to_inline(LLVMValueRef call, const struct fs_body *callee);

#endif
