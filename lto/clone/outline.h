/* What crosses into a region's clone. A value from outside is a constant of the binding, or is
 * computed again inside, where that shows the optimizer a constant or an address, or is passed. */
#ifndef FUNCSPEC_CLONE_OUTLINE_H
#define FUNCSPEC_CLONE_OUTLINE_H

#include "lto/clone/clone.h"

/* Makes the clone's function from a region, and restates the seeds and the nodes' `values` in its
 * terms. */
void fs_outline_region(struct fs_clone *clone, const struct fs_region *region,
                       struct fs_seeds *seeds, LLVMValueRef *values, struct fs_arena *arena);

#endif
