/* The time that each function takes with its callees. A guard can save no more than that. */
#ifndef FUNCSPEC_PROPOSE_INCLUSIVE_H
#define FUNCSPEC_PROPOSE_INCLUSIVE_H

#include "lto/propose/summarize.h"

/* By body, in cycles of a run. */
const double *fs_inclusive_cycles(const struct fs_analysis *analysis);

#endif
