/* Variants of one program, measured against each other on one workload. The first is the base. Each
 * round runs every variant once, so that a drift of the machine falls on all alike. */
#ifndef FUNCSPEC_MEASURE_COMPARISON_H
#define FUNCSPEC_MEASURE_COMPARISON_H

#include "plugin/measure/snapshot.h"
#include "plugin/measure/workload.h"

/* ---- Statistics ---- */

/* What a set of timings supports. Machines drift and stall, so runs are compared in pairs from the
 * same round, by their median, with the sign test's interval: it assumes nothing of the noise. */

/* One build's costs, from the first round until it was retired. */
struct fs_timings {
  double *costs;
  size_t rounds;
  int64_t code_bytes;
  bool must_pay; /* it has a price besides its bytes, so it is kept only if it is surely faster */
};

/* The share of the base's cost that was saved: 0.25 is a quarter, and a loss is negative. */
struct fs_gain {
  double median, low, high; /* the bounds are infinite if there are too few rounds */
};

double fs_median(const struct fs_timings *timings);

/* Over the rounds that both ran. The interval holds with 95% confidence for `comparisons` of them
 * together. */
struct fs_gain fs_compare(const struct fs_timings *base, const struct fs_timings *other,
                          size_t comparisons);
/* The interval is above 0, and the median above the noise of code layout. */
bool fs_is_faster(struct fs_gain gain);

/* Row 0 is the base. Of the rows that are faster than it, takes the best median, or else the base.
 * Returns the smallest row that is shown to be no slower than that one. */
size_t fs_choose(const struct fs_timings *const *rows, size_t count, size_t comparisons);

/* Whether fresh runs of the two bear out that the winner was chosen over the runner-up. */
bool fs_is_confirmed(const struct fs_timings *winner, const struct fs_timings *runner_up);

/* ---- Variants ---- */

struct fs_variant {
  const char *name;
  fs_snapshot files;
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
  fs_vec(struct fs_variant *) variants;
  const struct fs_variant *peer; /* a second base that gains are shown against, or null */

  size_t measured; /* how many variants were measured; 0 if no two differ */
  /* The first rounds' winner and the next best, which are then run afresh; else null. */
  const struct fs_variant *first_choice, *runner_up;
  struct fs_gain confirmation;
  size_t fresh_rounds;
};

static inline struct fs_variant *fs_base_of(const struct fs_comparison *comparison) {
  return comparison->variants.at[0];
}
#define fs_each_variant(variant, comparison)                                                       \
  for (struct fs_variant **at_ = (comparison)->variants.at, *(variant);                            \
       at_ != (comparison)->variants.at + (comparison)->variants.count && ((variant) = *at_);      \
       at_++)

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

/* ---- A finished comparison, in words and figures ---- */

/* `time`, `instructions`, `weighted instructions` or `score`. */
const char *fs_unit_of(const struct fs_workload *workload);

/* A percentage and, unless it was counted, its interval. */
const char *fs_format_gain(const struct fs_workload *workload, struct fs_gain gain);
void fs_print_table(FILE *out, const struct fs_comparison *comparison, const char *heading);

/* What a variant does better than the base, as a phrase to follow the word `which`. */
const char *fs_describe_merit(const struct fs_comparison *comparison,
                              const struct fs_variant *variant);
/* A sentence on the fresh runs, if there were any. */
void fs_print_confirmation(FILE *out, const struct fs_comparison *comparison,
                           const struct fs_variant *kept);
/* Sentences on the gain over the peer, the fresh runs, and the outputs that were compared. */
void fs_print_evidence(FILE *out, const struct fs_comparison *comparison,
                       const struct fs_variant *kept);

#endif
