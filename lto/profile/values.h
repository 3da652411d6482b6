/* Values. A reading is what one place saw of a few slots: a probe of ours, or the targets that
 * clang counted at an indirect call. A value that was steady in some reading counts as hinted, so
 * guards are placed for it as for any other. A guard's tuples then come from the readings that best
 * match its place and its slots. */
#ifndef FUNCSPEC_PROFILE_VALUES_H
#define FUNCSPEC_PROFILE_VALUES_H

#include "lto/hints/hints.h"
#include "lto/ir/region.h"
#include "lto/profile/counts.h"

struct fs_observed {
  const struct fs_counts *counts;
  struct fs_readings *readings; /* by body */
  struct fs_map steady;         /* the value sets in which some constant was frequent */
};

/* Reads the values of the slots and cells that the program's bodies have now. */
struct fs_observed fs_observe_values(const struct fs_counts *counts, const struct fs_trace *trace,
                                     struct fs_program *program);
/* Notes what the calls know, once their heat is. */
void fs_observe_requests(struct fs_observed *observed, struct fs_program *program);
/* The likely tuples of `slots`: measured where they can be, and otherwise as `guess` has them. */
typedef fs_tuples fs_guess(struct fs_hinter *hinter, const struct fs_region *region, fs_ids slots,
                           struct fs_arena *arena);
fs_tuples fs_observe_tuples(const struct fs_observed *observed, struct fs_hinter *hinter,
                            const struct fs_region *region, fs_ids slots, fs_guess *guess,
                            struct fs_arena *arena);

#endif
