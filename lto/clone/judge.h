/* The refusals that only machine code shows: a clone may need a library function that the program
 * does not link, or too much stack. They follow fs_measure_clone and fs_measure_guards. */
#ifndef FUNCSPEC_CLONE_JUDGE_H
#define FUNCSPEC_CLONE_JUDGE_H

#include "lto/clone/clone.h"

/* Refuses the spec if its clone fails these checks, and lists the clone's new imports. */
void fs_judge_compiled_clone(struct fs_trials *trials, struct fs_spec *spec);
void fs_judge_compiled_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);

#endif
