/* What a spec would save and cost, without compiling it. */
#ifndef FUNCSPEC_IR_ESTIMATE_H
#define FUNCSPEC_IR_ESTIMATE_H

#include "lto/core/graph.h"

/* The proposer's estimator. The context is the program. */
int64_t fs_estimate(void *context, struct fs_spec *spec);

#endif
