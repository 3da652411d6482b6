/* What the linker may do to the compiled code: discard what nothing uses (--gc-sections), and fold
 * identical functions into one (--icf). A plan must not undo either, because the code that came
 * back would be outside the budget, and might name a symbol that the link lacks. */
#ifndef FUNCSPEC_LEGAL_LINKER_H
#define FUNCSPEC_LEGAL_LINKER_H

#include "lto/ir/program.h"

/* Must run before the two questions below. It also pins each original that the linker may discard
 * or fold, since removing such a function might save nothing. */
void fs_foresee_linker(struct fs_program *program);

/* Whether a link with no clones might discard this function or variable. Native code is not seen
 * here, so a global that only native code names counts as discardable. */
bool fs_may_be_discarded(const struct fs_program *program, LLVMValueRef global);
/* Whether the linker might fold this function with another. Its code must then stay as it is. */
bool fs_may_be_folded(const struct fs_program *program, LLVMValueRef function);
/* A hash on which functions agree if they are likely to compile to the same bytes. */
uint32_t fs_hash_shape(LLVMValueRef function);

#endif
