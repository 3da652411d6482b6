/* Lets a clone's loops be laid out flat, as its estimate has foreseen. */
#ifndef FUNCSPEC_EDIT_LOOPS_H
#define FUNCSPEC_EDIT_LOOPS_H

#include "lto/propose/estimate.h"

/* Changes the marks that LLVM's unroller reads. It keeps a user's pragma. */
void fs_release_loops(const struct fs_body *body, const struct fs_unrolling *unrolling);
/* Returns whether it has peeled any. The body's index is then out of date. */
bool fs_peel_patterns(const struct fs_body *body, const struct fs_unrolling *unrolling);

#endif
