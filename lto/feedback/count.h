/* count-clones=FILE: the planned program, with a probe at the entry of each clone and at each
 * guard. It borrows the run-time and the format of profiles. A probe samples nothing of interest:
 * its label names a clone, and its visits are the count. Clones and guards are those of the same
 * link without the option, since counting begins only once the plan is made. */
#ifndef FUNCSPEC_FEEDBACK_COUNT_H
#define FUNCSPEC_FEEDBACK_COUNT_H

#include "lto/clone/rewrite.h"

/* Does what fs_rewrite does, and adds the probes. False after an error. */
bool fs_rewrite_with_counts(const struct fs_trials *trials, struct fs_plan *plan);

#endif
