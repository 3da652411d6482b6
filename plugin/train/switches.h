/* A build that was linked with switch-clones=, whose clones are turned on and off in its copies. */
#ifndef FUNCSPEC_TRAIN_SWITCHES_H
#define FUNCSPEC_TRAIN_SWITCHES_H

#include "plugin/measure/snapshot.h"

/* Sets the switch of that symbol in each file of the snapshot that has one, or all switches if the
 * symbol is null. Returns whether there was any. */
bool fs_set_switch(struct fs_snapshot *snapshot, const char *symbol, bool on);

#endif
