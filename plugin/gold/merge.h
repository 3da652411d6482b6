/* Whether ThinLTO modules may be merged. A stock link compiles each to an object of its own, so its
 * flags and its assembly reach no other. In one module they would reach all. */
#ifndef FUNCSPEC_MERGE_H
#define FUNCSPEC_MERGE_H

#include "lto/core/base.h"
#include "plugin/gold/lto.h"

/* Says why merging the inputs could change the program, or returns null. */
const char *fs_find_merge_conflict(struct fs_arena *arena, struct fs_input *const *inputs,
                                   size_t count);

#endif
