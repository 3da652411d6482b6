/* A signed division by a constant takes several instructions more than an unsigned one. LLVM widens
 * a loop's counter and marks its narrow copy as fitting either way, which proves it not negative,
 * but does not draw that conclusion. */
#ifndef FUNCSPEC_EDIT_SIGNS_H
#define FUNCSPEC_EDIT_SIGNS_H

#include "lto/ir/program.h"

/* Makes each division of such a counter by a positive constant unsigned. */
void fs_drop_signs(const struct fs_program *program, LLVMValueRef clone);

#endif
