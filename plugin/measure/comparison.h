/* Variants of one program, measured against each other on one workload. The first is the base. Each
 * round runs every variant once, so that a drift of the machine falls on all alike. */
#ifndef FUNCSPEC_MEASURE_COMPARISON_H
#define FUNCSPEC_MEASURE_COMPARISON_H

#include "plugin/measure/snapshot.h"
#include "plugin/measure/verdict.h"
#include "plugin/measure/workload.h"

struct fs_variant {
  const char *name;
  struct fs_snapshot files;
  int64_t clones;
  struct fs_timings timings; /* the caller gives `code_bytes` and `must_pay` */
  const char *fault;         /* why it is left out, or null */
  bool only_shown;           /* it is in the table, but is never chosen */

  const struct fs_variant *same_as; /* an earlier one with the same files, measured for both */
  bool beaten;                      /* it can no longer win */
};

struct fs_comparison {
  struct fs_workload *workload;
  const json_t *built; /* as in owned.h */
  size_t most_rounds;  /* 0 to go by how long a round takes */
  struct fs_variant **variants;
  size_t count;
  const struct fs_variant *peer; /* a second base that gains are shown against, or null */

  size_t measured; /* how many variants were measured; 0 if no two differ */
  /* The first rounds' winner and the next best, which are then run afresh; else null. */
  const struct fs_variant *first_choice, *runner_up;
  struct fs_gain confirmation;
  size_t fresh_rounds;
};

struct fs_variant *fs_add_variant(struct fs_comparison *comparison, struct fs_variant variant);

/* Measures the variants, which must each have run once already, and returns the one to keep. It
 * may leave any variant's files in place. */
const struct fs_variant *fs_compare_variants(struct fs_comparison *comparison);

/* Compares again, on fresh runs: the earlier winner, a variant that has been added since, the base
 * and the peer. The others leave the comparison. Returns the one to keep. */
const struct fs_variant *fs_challenge(struct fs_comparison *comparison, struct fs_variant *winner,
                                      struct fs_variant *challenger);

/* Puts the variant's files in place, and returns the cost of one run, or sets its `fault`. Dies
 * unless the run opened one of those files and changed none. */
double fs_run_variant(const struct fs_comparison *comparison, struct fs_variant *variant);

/* The gain of `variant` over `base`, which must both have been measured. */
struct fs_gain fs_gain_over(const struct fs_comparison *comparison, const struct fs_variant *base,
                            const struct fs_variant *variant);

#endif
