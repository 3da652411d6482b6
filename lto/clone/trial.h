/* A trial makes a spec's clone for real: copied, specialized, optimized and compiled. */
#ifndef FUNCSPEC_CLONE_TRIAL_H
#define FUNCSPEC_CLONE_TRIAL_H

#include "lto/clone/clone.h"

/* Gives the spec its real bytes and calls, or a refusal. Returns the fuel that it used. */
int64_t fs_try(struct fs_trials *trials, struct fs_spec *spec);

#endif
