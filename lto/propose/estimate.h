/* What a spec would save and cost, without compiling it. */
#ifndef FUNCSPEC_IR_ESTIMATE_H
#define FUNCSPEC_IR_ESTIMATE_H

#include "lto/prove/walk.h"

/* The proposer's estimator. The context is the program. */
int64_t fs_estimate(void *context, struct fs_spec *spec);

bool fs_is_expected_to_inline(LLVMValueRef call, const struct fs_body *callee);

enum fs_unrolling {
  FS_STAYS_A_LOOP,
  FS_MAY_UNROLL,  /* it has a trip count now */
  FS_UNROLL_NEST, /* its inner loops have one once it is flat, which LLVM does not foresee */
};
/* By loop header. */
enum fs_unrolling *fs_foresee_unrolling(const struct fs_walk *walk);

#endif
