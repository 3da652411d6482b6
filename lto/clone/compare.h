/* The judge of a clone's gain: its machine code against that of the code which it replaces. That
 * shows what no estimate does, such as a loop that now vectorizes, or spilled registers. */
#ifndef FUNCSPEC_CLONE_COMPARE_H
#define FUNCSPEC_CLONE_COMPARE_H

#include "lto/clone/clone.h"

/* Replaces the estimated saving of a spec that has had its trial, and refuses it if it is slower.
 */
void fs_compare(struct fs_trials *trials, struct fs_spec *spec);
/* Once a host has been measured with guards for the specs: charges them what the rest of it loses,
 * such as registers that are now spilled around a call. */
void fs_charge_host(struct fs_trials *trials, const struct fs_body *host, fs_ids specs);

#endif
