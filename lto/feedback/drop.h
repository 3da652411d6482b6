/* drop=GLOB. It acts on the finished plan, so that the other clones stay as they were measured and
 * no new one moves into the room. */
#ifndef FUNCSPEC_FEEDBACK_DROP_H
#define FUNCSPEC_FEEDBACK_DROP_H

#include "lto/clone/decide.h"

/* Refuses the planned clones that the option names. If there are any, the plan must be made exact
 * again: an original may come back, and then more clones have to go for the budget to hold. */
bool fs_drop_clones(struct fs_planner *planner);

#endif
