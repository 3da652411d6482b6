/* Puts late checks into a clone. They are marked in the original, for as long as it takes to copy
 * it. */
#ifndef FUNCSPEC_CLONE_EMIT_CHECKS_H
#define FUNCSPEC_CLONE_EMIT_CHECKS_H

#include "lto/hints/hints.h"
#include "lto/prove/walk.h"

void fs_mark_late_checks(const struct fs_hinter *hinter, const struct fs_walk *walk, bool marked);
/* Inserts the checks that are marked in a clone. Returns whether there were any. */
bool fs_insert_late_checks(const struct fs_program *program, LLVMValueRef clone,
                           struct fs_arena *arena);

#endif
