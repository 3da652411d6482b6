/* What each clone really gains. One build holds more clones than the budget allows, each with a
 * switch. The workload runs on it with one clone on and off, while the others stay on. A clone that
 * only carries constants down gets the gain of those that it calls, since they go off with it. */
#ifndef FUNCSPEC_TRAIN_GAINS_H
#define FUNCSPEC_TRAIN_GAINS_H

#include "plugin/train/training.h"

/* Shares are of the workload's cost with no clone. */
struct fs_clone_gain {
  const json_t *clone; /* its entry in a report; links that have the same symbol share one gain */
  double estimate;     /* a share, with its part of the clones that it calls */
  double links_share;  /* of those links in the workload, by estimate */
  bool known;          /* false if no runs were left for it, or the noise hid it */
  bool repeated;       /* it is being measured again, so a recursion must stop here */
  struct fs_gain saved;
};

struct fs_clone_gains {
  struct fs_clone_gain *each; /* by falling estimate */
  size_t count;
};

/* Builds the candidate with switches and measures its clones. No such file is left in the tree. If
 * that build does not work, there is a warning and no gain is known. */
struct fs_clone_gains fs_measure_gains(struct fs_training *training,
                                       const struct fs_candidate *candidate);

/* Whether the reports have just these clones, and none fell short of its estimate. */
bool fs_gains_agree(struct fs_clone_gains gains, json_t *reports);
/* A gain= line for each one that is known, or "". */
const char *fs_gain_options(struct fs_clone_gains gains);
/* Gives each clone of the reports its gain, as `measured`, if that is known. */
void fs_add_gains(json_t *reports, struct fs_clone_gains gains);
void fs_print_gains(FILE *out, const struct fs_workload *workload, struct fs_clone_gains gains);

#endif
