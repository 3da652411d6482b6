/* A store of bytes or an unknown call may change any cell, as far as can be proved, and a container
 * does one or the other between any two reads of its element size. A clone then checks the reload
 * and, should it differ, goes on in a generic copy of itself. */
#ifndef FUNCSPEC_IR_RECHECK_H
#define FUNCSPEC_IR_RECHECK_H

#include "lto/ir/walk.h"

/* The walk again, with the reloads that are worth a check taken as constant; or the same walk. */
const struct fs_walk *fs_hope(const struct fs_walk *walk, struct fs_seeds seeds);
/* Checks the reloads that a hopeful walk of a clone has marked. */
void fs_insert_rechecks(const struct fs_walk *walk);

static inline bool fs_is_rechecked(const struct fs_walk *walk, fs_id node) {
  return walk->rechecked && walk->rechecked[node];
}

#endif
