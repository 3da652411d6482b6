/* What a spec would save and cost, without compiling it. */
#ifndef FUNCSPEC_PROPOSE_ESTIMATE_H
#define FUNCSPEC_PROPOSE_ESTIMATE_H

#include "lto/heat/frequency.h"

/* The proposer's estimator. The context is the analysis. */
int64_t fs_estimate(void *context, struct fs_spec *spec);

/* What will become of a loop. */
struct fs_unrolling {
  bool may;        /* the binding gives it a trip count, so it may be unrolled */
  bool nest;       /* its inner loops get a count once it is flat, which LLVM does not foresee */
  uint32_t peeled; /* iterations, if it is laid out over a pattern */
};
/* Which of the walk's loops will be unrolled or peeled, by loop header. */
struct fs_unrolling *fs_foresee_unrolling(const struct fs_heat *heat, const struct fs_walk *walk);

#endif
