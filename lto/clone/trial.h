/* A trial makes a spec's clone for real: copied, specialized, optimized and compiled. */
#ifndef FUNCSPEC_CLONE_TRIAL_H
#define FUNCSPEC_CLONE_TRIAL_H

#include "lto/clone/clone.h"

/* A trial has two halves, and between them other threads may compile the clone. The first makes it,
 * and the second gives the spec its real bytes, or a refusal. Each returns the fuel that it used.
 */
int64_t fs_begin_trial(struct fs_trials *trials, struct fs_spec *spec);
int64_t fs_end_trial(struct fs_trials *trials, struct fs_spec *spec);

#endif
