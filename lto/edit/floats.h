/* A clone computes the very bits that its original does. Its optimizer knows more than the
 * original's did, so operations with several right results (ir/floats.h) are hidden from it. */
#ifndef FUNCSPEC_EDIT_FLOATS_H
#define FUNCSPEC_EDIT_FLOATS_H

#include "lto/ir/body.h"
#include "lto/ir/program.h"

/* Before any constant is put into the clone, and again after each inlining. Spells out a * b + c as
 * the code generator rounds it, takes from loops the licence to reorder a sum, and puts a fence
 * before the operands of fmin and fmax. */
void fs_pin_floats(const struct fs_program *program, LLVMValueRef clone);
/* Whether the inliner, which folds as it copies, must not see the constants passed to the callee.
 */
bool fs_has_inexact_intrinsic(const struct fs_body *callee);
/* Renames the declaration that stands for an inexact function while the clone is optimized. LLVM
 * then takes it for an unknown function, and does not fold, rewrite or vectorize a call of it. */
void fs_hide_if_inexact(LLVMValueRef stand_in);
/* Once the clone is optimized. Where it now calls fmin or fmax directly, and the original did so
 * through a pointer, the code generator must not put its own code in place of the library's. */
void fs_keep_library_zeros(LLVMValueRef clone);

#endif
