/* Bounds every value that an integer or a pointer takes in a region, by terms that a guard can
 * compute at its start. A loop's counter is bounded by the test that ends the loop.
 *
 * ScalarEvolution cannot serve here: it does not count a loop that reloads its bound, and its
 * expressions may wrap. This takes a load to keep the value that it has at the start, and lists it
 * for the caller to prove that. Wherever a value could wrap, the formula requires that it does not.
 */
#ifndef FUNCSPEC_GUARD_INTERVALS_H
#define FUNCSPEC_GUARD_INTERVALS_H

#include "lto/guard/formula.h"
#include "lto/hints/hints.h"

/* The signed value, or the offset from `base`, lies between the two terms, inclusive. */
struct fs_interval {
  bool known;
  LLVMValueRef base; /* of a pointer */
  struct fs_term low, high;
};

/* The intervals hold if the formula does, for as long as no threat has written what a load reads.
 */
struct fs_intervals {
  struct fs_formula formula;
  const struct fs_hinter *hinter;
  fs_ids loads; /* inside the region, that the intervals rest on */
  /* The caller's to set: loads that it could not protect. One that is listed once may still be of a
   * field that its loop only adds to. */
  fs_ids doubted;

  fs_ids open_phis, open_fields; /* that are being bounded */
  int steps;
};

/* Whether the target's addresses fit a formula. */
bool fs_has_intervals(const struct fs_program *program);
struct fs_intervals fs_begin_intervals(struct fs_region *region, const struct fs_hinter *hinter,
                                       struct fs_arena *arena);
/* If the result is not known, the formula and the loads are as before. */
struct fs_interval fs_interval_of(struct fs_intervals *intervals, LLVMValueRef value);
/* The times that a loop of the region goes back to its header, each time that it is entered. */
struct fs_interval fs_repeats_of(struct fs_intervals *intervals, fs_id header);
/* Drops the requirements and loads that were added since `earlier` was copied from it. */
void fs_rewind_intervals(struct fs_intervals *intervals, const struct fs_intervals *earlier);
/* The nodes that may write what one of the loads reads, before it does, and are not allowed for. */
fs_ids fs_threats_to(const struct fs_intervals *intervals, fs_id load);

#endif
