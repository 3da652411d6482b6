/* What `train` and `tune` share: builds of one tree, each checked on one workload and then measured
 * against the others. They differ only in the builds that they make. */
#ifndef FUNCSPEC_TRAIN_EXPERIMENT_H
#define FUNCSPEC_TRAIN_EXPERIMENT_H

#include "plugin/measure/comparison.h"
#include "plugin/train/tree.h"

struct fs_experiment {
  struct fs_tree tree;
  struct fs_workload workload;
  struct fs_comparison comparison;
  bool no_compare, has_measure; /* such flags were given */
  struct fs_strings against;    /* the files of the user's present build */
  fs_snapshot present;
};

void fs_open_experiment(struct fs_experiment *experiment);

/* Runs the workload on the files in place. The first variant's output is what the others must give,
 * and it is an error if that one fails. Another gets a `fault`. */
void fs_check_variant(struct fs_experiment *experiment, struct fs_variant *variant);
/* Adds a variant. Unless it has its files or was never built, it gets those that ran, as they are.
 */
struct fs_variant *fs_enter_variant(struct fs_experiment *experiment, struct fs_variant variant,
                                    bool built);

/* Measures all, prints the table to `out`, and returns the variant to keep. */
const struct fs_variant *fs_decide(struct fs_experiment *experiment, FILE *out,
                                   const char *heading);

#endif
