/* Where a guard may load a cell: only where the program itself has just read or written those
 * bytes, or surely will. */
#ifndef FUNCSPEC_PROVE_SAFE_LOAD_H
#define FUNCSPEC_PROVE_SAFE_LOAD_H

#include "lto/ir/body.h"

/* The alignment at which a cell can be loaded just before `start`, or 0 if that could fault. The
 * binding's values are taken as tested already; with no binding, each call is assumed harmless
 * whose target a binding could give. */
unsigned fs_safe_alignment(const struct fs_body *body, fs_id start, const struct fs_cell *cell,
                           const fs_binding *binding);

#endif
