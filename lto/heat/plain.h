/* Frequencies for comparing two versions of the same code. The usual guesses follow the shape of
 * the code, which specializing changes, so these hold no opinion: an open branch goes either way,
 * and a loop with no known count does the same work however far it was unrolled. Where a profile
 * has measured the branches, its probabilities take the place of both rules. */
#ifndef FUNCSPEC_HEAT_PLAIN_H
#define FUNCSPEC_HEAT_PLAIN_H

#include "lto/heat/frequency.h"

/* The trip counts of an original's loops, which stand in where its clone no longer shows them. */
struct fs_usual_trips {
  double longest; /* the largest known count; a clone's count above it is taken as unknown */
  double mean;    /* iterations per entry of a loop */
};

/* `original` is null unless the walk is of a clone. */
struct fs_weights fs_weigh_plainly(const struct fs_heat *all, const struct fs_walk *walk,
                                   bool measured, const struct fs_usual_trips *original);
struct fs_usual_trips fs_usual_trips(const struct fs_walk *walk, struct fs_weights weights);

#endif
