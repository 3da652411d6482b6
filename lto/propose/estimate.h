/* What a spec would save and cost, without compiling it. */
#ifndef FUNCSPEC_PROPOSE_ESTIMATE_H
#define FUNCSPEC_PROPOSE_ESTIMATE_H

#include "lto/heat/frequency.h"

/* The proposer's estimator. The context is the analysis. */
int64_t fs_estimate(void *context, struct fs_spec *spec);

enum fs_unrolling {
  FS_STAYS_A_LOOP,
  FS_MAY_UNROLL,  /* it has a trip count now */
  FS_UNROLL_NEST, /* its inner loops have one once it is flat, which LLVM does not foresee */
};
/* By loop header. */
enum fs_unrolling *fs_foresee_unrolling(const struct fs_heat *heat, const struct fs_walk *walk);

#endif
