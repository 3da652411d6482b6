/* Which regions may become functions. A region's clone runs in a stack frame of its own, so the
 * region must not depend on its host's frame or on the exception that its host is handling. */
#ifndef FUNCSPEC_LEGAL_REGIONS_H
#define FUNCSPEC_LEGAL_REGIONS_H

#include "lto/ir/region.h"

enum fs_reason fs_judge_region(const struct fs_region *region);
/* Whether the region ends in a tail call that may come back to its function. A threaded
 * interpreter makes those without end, so the guard too must jump to the clone, and not call it. */
bool fs_jumps_onward(const struct fs_region *region);
bool fs_takes_only_registers(const struct fs_program *program, LLVMValueRef function);
bool fs_looks_at_frame(const struct fs_node *node); /* such as for its return address */
bool fs_points_into_frame(const struct fs_node *node);
/* Whether it is computed from a constant address. Such a pointer is never passed to a clone: alias
 * analysis has recorded which globals no argument can point to. */
bool fs_indexes_global(LLVMValueRef pointer);
/* Whether the value may hold a pointer into an object whose address is stored nowhere. */
bool fs_may_lead_to(LLVMValueRef value, LLVMValueRef object);
/* Whether a clone that is given the node and the `others` can reach the node's object only through
 * the node, so that its parameter may be `noalias`. */
bool fs_is_sole_handle(const struct fs_body *body, fs_id id, fs_values others);

/* Whether a function that holds the node can go on in a copy of itself, from a late check. */
bool fs_may_fork(const struct fs_node *node, bool after_load);

#endif
