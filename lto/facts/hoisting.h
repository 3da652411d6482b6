/* LLVM leaves a load in a loop if a store there may change it. Were the pointers known to differ,
 * it would hoist the load and what follows from it, or keep the variable in a register. */
#ifndef FUNCSPEC_FACTS_HOISTING_H
#define FUNCSPEC_FACTS_HOISTING_H

#include "lto/ir/body.h"

enum { FS_MOST_UNSHARED = 64 }; /* only the first parameters, so that a set is a word */

struct fs_hoisting {
  int64_t size_cost;   /* of the code that would be hoisted; 0 unless a fair part of the loop */
  int64_t loop_cost;   /* the whole loop's size cost; 0 if `size_cost` is */
  uint64_t parameters; /* the unshared parameters that this depends on, a bit each */
};

/* What could leave the innermost loop that starts at `header`, if the parameters in `unshared`, a
 * bit each, were unshared. */
struct fs_hoisting fs_foresee_hoisting(const struct fs_body *body, fs_id header, uint64_t unshared);

#endif
