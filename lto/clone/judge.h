/* The refusals that only machine code shows: a clone may need a library function that the program
 * does not link, or too much stack. Each comes after the measurement of the same name. */
#ifndef FUNCSPEC_CLONE_JUDGE_H
#define FUNCSPEC_CLONE_JUDGE_H

#include "lto/clone/clone.h"

/* It also lists the clone's new imports. */
void fs_judge_compiled_clone(struct fs_trials *trials, struct fs_spec *spec);
void fs_judge_compiled_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);

#endif
