/* Frequencies for comparing two versions of the same code. The usual guesses follow the shape of
 * the code, which specializing changes, so these hold no opinion: an open branch goes either way,
 * and a loop with no known count does the same work however far it was unrolled. */
#ifndef FUNCSPEC_HEAT_PLAIN_H
#define FUNCSPEC_HEAT_PLAIN_H

#include "lto/heat/frequency.h"

/* A count above `longest_trips` is taken as unknown, for when the other version does not show it.
 */
struct fs_weights fs_weigh_plainly(const struct fs_walk *walk, double longest_trips);
/* The largest count that is known. */
double fs_longest_trips(const struct fs_walk *walk, struct fs_weights weights);

#endif
