#include "plugin/train/refine.h"

#include "plugin/measure/table.h"
#include "plugin/train/candidates.h"
#include "plugin/train/gains.h"

/* If no clone has won, one that loses may have hidden the gain of the others. */
static const struct fs_candidate *candidate_to_measure(const struct fs_training *training,
                                                       const struct fs_candidate *winner) {
  if (winner->variant->clones)
    return winner;
  for (size_t i = 0; i < training->count; i++) {
    const struct fs_variant *variant = training->candidates[i].variant;
    if (!variant->fault && fs_matches(variant->name, "?(pgo+)profile"))
      return &training->candidates[i];
  }
  return NULL;
}

struct fs_candidate *fs_refine(struct fs_training *training, struct fs_candidate *winner,
                               FILE *out) {
  const struct fs_candidate *measured = candidate_to_measure(training, winner);
  struct fs_clone_gains gains =
      measured ? fs_measure_gains(training, measured) : (struct fs_clone_gains){0};
  if (!gains.count)
    return winner;
  fs_print_gains(out, &training->experiment.workload, gains);
  fs_add_gains(measured->reports, gains);
  const char *options = fs_gain_options(gains);
  if (!*options || fs_gains_agree(gains, measured->reports))
    return winner;

  struct fs_candidate *refined = fs_make_relative(training, measured, "measured", options);
  struct fs_variant *variant = refined->variant;
  if (variant->same_as)
    fprintf(out, "These gains give the same code as %s.\n", variant->same_as->name);
  if (variant->same_as || variant->fault) {
    training->count--;
    return winner;
  }
  fs_add_gains(refined->reports, gains);
  struct fs_comparison *comparison = &training->experiment.comparison;
  fputc('\n', out);
  fs_print_confirmation(out, comparison, winner->variant);
  const struct fs_variant *best = fs_challenge(comparison, winner->variant, variant);
  fs_print_table(out, comparison, "Final");
  return fs_candidate_of(training, best);
}
