/* Which instructions leave a cell alone. Hints play no part here: a wrong answer would be a
 * miscompilation. */
#ifndef FUNCSPEC_PROVE_EFFECTS_H
#define FUNCSPEC_PROVE_EFFECTS_H

#include "lto/ir/body.h"

/* Those of `cells` that the node may write. `callee` is the target of a call, if it is known. */
uint64_t fs_kills(struct fs_body *body, fs_id id, LLVMValueRef callee, uint64_t cells);
/* Whether the node may write this cell, which need not be one that the body follows. */
bool fs_may_write(const struct fs_body *body, fs_id id, const struct fs_cell *cell);

#endif
