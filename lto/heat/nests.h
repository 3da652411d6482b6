/* Which loops a binding gives a trip count, and which values then become constants if those loops
 * are laid out flat. The inner loop of a triangular nest has no one count, but each copy of it
 * does. */
#ifndef FUNCSPEC_HEAT_NESTS_H
#define FUNCSPEC_HEAT_NESTS_H

#include "lto/prove/walk.h"

struct fs_loop_counts {
  double *trips;   /* by loop header: the trip count, if the walk reveals one; else 0 */
  bool *dependent; /* by loop header: the count is only a mean, over the loop around it */
  bool *steady;    /* by node: a constant in each copy of its loop, were that laid out flat */
};

/* `generic` holds, by header, what is known with nothing assumed. */
struct fs_loop_counts fs_count_loops(const struct fs_walk *walk,
                                     const struct fs_llvm_trips *generic);

#endif
