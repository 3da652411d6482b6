/* Some loads cannot be tested before a clone starts. A store of bytes or an unknown call may change
 * any cell, as far as can be proved, and a container does one or the other between any two reads of
 * its element size. A nested context is not at hand until it is loaded. The clone checks such a
 * load where it stands and, should it differ, goes on in a generic copy of itself. So it does
 * with an indirect call that has a few small targets. */
#ifndef FUNCSPEC_IR_RECHECK_H
#define FUNCSPEC_IR_RECHECK_H

#include "lto/hints/hints.h"
#include "lto/prove/walk.h"

/* hopes.c. Gives the region a slot that stands for those calls, and for its loads with one likely
 * value. Its guard takes that slot as proved, and a clone that is bound on it checks them. */
void fs_add_inner_slot(struct fs_region *region, struct fs_arena *arena);
/* The spec's walk, in which the loads that its clone will check are constant. */
const struct fs_walk *fs_walk_hopefully(struct fs_program *program, const struct fs_spec *spec,
                                        struct fs_arena *arena);

/* The likely targets of an indirect call, if they are few and would all be inlined. */
struct fs_targets fs_few_small_targets(const struct fs_body *body, fs_id id);

/* recheck.c. The checks are marked in the original, for as long as it takes to copy it. */
void fs_mark_rechecks(const struct fs_walk *walk, bool marked);
/* Inserts the checks that are marked in a clone. Returns whether there were any. */
bool fs_insert_rechecks(const struct fs_program *program, LLVMValueRef clone,
                        struct fs_arena *arena);

static inline bool fs_is_rechecked(const struct fs_walk *walk, fs_id node) {
  return walk->rechecked && walk->rechecked[node];
}

#endif
