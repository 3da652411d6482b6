/* Which guards are proposed. Each position gets a region; the estimate then says which of its
 * values are worth a test, and their likely tuples become requests like any other. Regions may
 * overlap: the selector chooses between them. */
#ifndef FUNCSPEC_PROPOSE_GUARDS_H
#define FUNCSPEC_PROPOSE_GUARDS_H

#include "lto/core/propose.h"
#include "lto/propose/summarize.h"

/* Finds the regions worth a guard, and adds their requests to the graph. */
void fs_place_guards(struct fs_analysis *analysis, struct fs_proposer *proposer);

#endif
