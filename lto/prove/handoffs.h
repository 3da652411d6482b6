/* What is certain of a callback that a run-time library calls; see the hand-offs in ir/library.h.
 */
#ifndef FUNCSPEC_PROVE_HANDOFFS_H
#define FUNCSPEC_PROVE_HANDOFFS_H

#include "lto/ir/body.h"

/* Whether a callback's parameter points to memory that nothing writes while the callback runs.
 * That holds of a variable that a parallel region captures and only reads. */
bool fs_points_to_unchanging(const struct fs_body *callback, LLVMValueRef parameter);

#endif
