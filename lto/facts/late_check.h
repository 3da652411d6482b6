/* Late checks. Some loads cannot be tested before a clone starts. A store of bytes or an unknown
 * call may change any cell, as far as can be proved, and a container does one or the other between
 * any two reads of its element size. A nested context is not at hand until it is loaded. The clone
 * checks such a load where it stands and, should it differ, goes on in a generic copy of itself. It
 * checks the target of an indirect call with a few small targets in the same way, and the fields
 * that a loop reads beside such a call for the values that a profile saw with that target.
 *
 * The slot of this kind is the hottest such load or call, and stands for them all. A guard takes it
 * as proved, and a clone that is bound on it makes the checks. */
#ifndef FUNCSPEC_FACTS_LATE_CHECK_H
#define FUNCSPEC_FACTS_LATE_CHECK_H

#include "lto/hints/hints.h"
#include "lto/prove/walk.h"

/* The spec's walk, in which the loads that its clone will check are constant. */
struct fs_walk *fs_walk_with_late_checks(struct fs_hinter *hinter, struct fs_program *program,
                                         const struct fs_spec *spec, struct fs_arena *arena);

/* The likely targets of an indirect call, if they are few and would all be inlined. */
struct fs_targets fs_few_small_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                       fs_id id);

#endif
