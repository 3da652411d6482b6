/* LLVM leaves a load in a loop if a store there may change it. Were the pointers known to differ,
 * it would hoist the load and what follows from it, or keep the variable in a register. */
#ifndef FUNCSPEC_FACTS_HOISTING_H
#define FUNCSPEC_FACTS_HOISTING_H

#include "lto/ir/body.h"

enum { FS_MOST_UNSHARED = 64 }; /* only the first parameters, so that a set is a word */

struct fs_hoisting {
  int64_t size_cost;   /* of what would leave the loop; 0 unless that is a fair part of it */
  int64_t loop_cost;   /* of the whole loop; 0 likewise */
  uint64_t parameters; /* the unshared ones that it rests on, a bit each */
};

/* For the innermost loop that the block heads, if any, when the parameters in `unshared` are. */
struct fs_hoisting fs_foresee_hoisting(const struct fs_body *body, fs_id header, uint64_t unshared);

#endif
