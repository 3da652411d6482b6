/* Which entries a guard will not see: those whose values the branches above it turn away, and
 * those that a clone of the code around it takes. Counting them would buy clones that never run. */
#ifndef FUNCSPEC_GUARD_SHADOW_H
#define FUNCSPEC_GUARD_SHADOW_H

#include "lto/prove/walk.h"

/* Whether the branches above the region are likely to let the binding's values by. */
bool fs_may_arrive(const struct fs_region *region, fs_binding binding);
/* The slot's likely value in a walk of the binding, or null: a reload that is not proved to give
 * the same value most likely does. */
LLVMValueRef fs_expected_in(const struct fs_walk *walk, fs_binding binding, fs_id slot);
/* Adds the guards' requests that a clone of the walked code, which has no guard, would pre-empt. */
void fs_displace_guards(const struct fs_walk *walk, fs_binding binding, fs_sites *displaced);

#endif
