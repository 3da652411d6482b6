/* An estimate says what a clone should save. This checks it against the machine code of the clone
 * and of the code that it replaces, which shows what no estimate does: spilled registers, tests
 * that compile badly, and a loop that came out worse the second time. */
#ifndef FUNCSPEC_CLONE_COMPARE_H
#define FUNCSPEC_CLONE_COMPARE_H

#include "lto/clone/clone.h"

/* Lowers the saving of a spec that has had its trial to what the compiled code bears out, and
 * refuses it if it is slower. Returns the fuel that it used. */
int64_t fs_compare(struct fs_trials *trials, struct fs_spec *spec);

#endif
