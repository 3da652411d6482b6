/* switch-clones=TAG: the planned program, in which each clone can be turned off by changing one
 * byte of the linked file (see FS_SWITCH_MARK). `funcspec train` times that one file with a clone
 * on and off, so that no difference in the placement of code is taken for the clone's gain.
 *
 * Any setting is sound. A clone that is off counts as a guard that failed, or passes its call on to
 * a version of the function that assumes less. */
#ifndef FUNCSPEC_FEEDBACK_SWITCHES_H
#define FUNCSPEC_FEEDBACK_SWITCHES_H

#include "lto/clone/decide.h"

/* Comes just before the rewrite. The plan then removes no original. */
void fs_add_switches(struct fs_planner *planner);

#endif
