/* Where two blocks end alike and go on at the same place, the code generator keeps one copy of the
 * ending. Calls to one function in such blocks are twins, and their caller grows if they are sent
 * to different clones. */
#ifndef FUNCSPEC_CLONE_TWINS_H
#define FUNCSPEC_CLONE_TWINS_H

#include "lto/ir/body.h"

/* For a clone's own calls, before it is measured: forbids merging those that may be parted. */
void fs_keep_calls_apart(const struct fs_program *program, fs_calls calls);
/* What the original callers may grow by if the spec's clone takes their calls. */
int64_t fs_parting_bytes(const struct fs_program *program, const struct fs_spec *spec);

#endif
