/* The guessed heat is least sure of how long loops run. A nest of loops with no known count, in a
 * function that is sure to be called, can take any share of a run, however cold it is guessed to
 * be. If a call's own constants make such a nest much cheaper, the clone is a fair bet: it needs no
 * guard, and it will run. */
#ifndef FUNCSPEC_PROPOSE_OPEN_NESTS_H
#define FUNCSPEC_PROPOSE_OPEN_NESTS_H

#include "lto/propose/summarize.h"

/* Raises the heat of those requests, once they are estimated, to a small share of the run. */
void fs_warm_open_nests(struct fs_analysis *analysis);

#endif
