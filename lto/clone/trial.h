/* A trial makes a spec's clone for real: copied, specialized and optimized. */
#ifndef FUNCSPEC_CLONE_TRIAL_H
#define FUNCSPEC_CLONE_TRIAL_H

#include "lto/clone/clone.h"

/* May refuse the spec. */
void fs_make_clone(struct fs_trials *trials, struct fs_spec *spec);

#endif
