/* `a * b + c` may be rounded once or twice. The target's code generator always makes the same
 * choice, but LLVM's optimizer makes its own when operands are constant. A clone is held to the
 * target's, so that it gives the very bits that its original does. */
#ifndef FUNCSPEC_CLONE_FLOATS_H
#define FUNCSPEC_CLONE_FLOATS_H

#include "lto/ir/program.h"

void fs_pin_rounding(const struct fs_program *program, LLVMValueRef clone);

#endif
