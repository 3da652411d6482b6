/* What a call proves of the pointers that it passes, short of their values. Inlining would tell the
 * callee these things too, and they are often most of what inlining gains. */
#ifndef FUNCSPEC_PROVE_POINTERS_H
#define FUNCSPEC_PROVE_POINTERS_H

#include "lto/ir/cells.h"
#include "lto/prove/walk.h"

static inline bool fs_has_parameter(uint64_t parameters, fs_id node) {
  return node < FS_MOST_POINTER_SLOTS && (parameters >> node & 1);
}

/* Appends the facts that the callee wants. The binding has room for two more for each parameter. */
void fs_bind_pointers(const struct fs_walk *walk, const struct fs_node *call,
                      const struct fs_body *callee, fs_binding *binding);

#endif
