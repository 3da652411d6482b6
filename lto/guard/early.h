/* Computes a value of a region ahead of time, at the region's start, for a guard or a probe. The
 * value is a pure expression of values that are at hand there and of loads inside the region.
 *
 * A load is made early only if it cannot fault. Either the memory is known to be readable, or the
 * region is sure to make the same load once some conditions hold, such as that its loop runs at
 * all. Those are then computed early too, and where one is false the test fails without loading. */
#ifndef FUNCSPEC_GUARD_EARLY_H
#define FUNCSPEC_GUARD_EARLY_H

#include "lto/hints/hints.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"

/* A loop's callback might write anything. But if its target stays the same throughout the region,
 * a test can begin by requiring one that returns and writes nothing. This chooses such a call, and
 * must come before any other planning. */
void fs_plan_callback(struct fs_region *region, const struct fs_hinter *hinter);
/* Whether the node is the call that fs_plan_callback chose. A test that relies on this must use
 * fs_require_harmless_callback. */
bool fs_is_planned_callback(const struct fs_region *region, fs_id node);

/* Whether the node can be computed early. The result is the value that the node would have if
 * memory stayed as it is at the start. Call it from a kind's `offer`: it records in the region
 * what fs_build_early needs, since the host will have changed by then. FS_NONE is a constant. */
bool fs_plan_early(struct fs_region *region, fs_id node);
/* Adds the loads inside the region that a planned node is computed from, each once. */
void fs_list_early_loads(const struct fs_region *region, fs_id node, fs_ids *loads,
                         struct fs_arena *arena);
/* As fs_plan_early, and nothing in the region or its callees may write what the node is loaded
 * from. The node then has its early value throughout; and where one of its loads is left out, the
 * region does not come to the node at all. */
bool fs_plan_invariant(struct fs_region *region, fs_id node);

/* One test that is being built. Begin with `{site}`. */
struct fs_early {
  struct fs_test_site site;
  LLVMValueRef loaded; /* whether all its loads were made; null if they always are */
  struct fs_arena arena;
  struct fs_map built; /* node -> index */
  fs_values values;
};
/* Comes first in a test whose nodes were planned by fs_plan_early alone. */
void fs_require_harmless_callback(struct fs_early *early);
/* Builds a planned node, with no branch. The result may be poison. */
LLVMValueRef fs_build_early(struct fs_early *early, fs_id node);
/* Ends the test. Returns the condition, made false where a load was left out. */
LLVMValueRef fs_end_early(struct fs_early *early, LLVMValueRef condition);

#endif
