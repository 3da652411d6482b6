/* How the target's code generator rounds, and the code for which that cannot be foreseen. */
#ifndef FUNCSPEC_LEGAL_FLOATS_H
#define FUNCSPEC_LEGAL_FLOATS_H

#include "lto/ir/body.h"
#include "lto/ir/program.h"

enum fs_rounding { FS_ROUNDS_SOMEHOW, FS_ROUNDS_ONCE, FS_ROUNDS_TWICE };

/* How `llvm.fmuladd` on this type is rounded in this function. */
enum fs_rounding fs_rounding_of(const struct fs_program *program, LLVMValueRef function,
                                LLVMTypeRef type);
/* Whether the code generator rounds some result according to the code around it, so that a clone or
 * a guard could change it. That is so where it may fuse any product with a sum, where the x87
 * holds floats at a higher precision until it spills them, and for some zeros from fmin and fmax.
 */
bool fs_rounds_by_context(const struct fs_body *body);

#endif
