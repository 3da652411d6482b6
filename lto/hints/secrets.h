/* A guard turns a value into a branch, which would leak a secret through the program's timing. So
 * it may test only a public value: one that already steers the original's timing, as a branch, an
 * address, a divisor or a call's target; or a setting, which holds nothing but the program's own
 * literals and options. */
#ifndef FUNCSPEC_HINTS_SECRETS_H
#define FUNCSPEC_HINTS_SECRETS_H

#include "lto/hints/hints.h"

bool fs_is_public(const struct fs_hinter *hinter, const struct fs_body *body, fs_id slot);
/* For a node that a guard computes ahead of its place. The guard also runs on paths that would not
 * have reached the node, so the function's other loads of the same memory count too. */
bool fs_is_public_ahead(const struct fs_hinter *hinter, const struct fs_body *body, fs_id node);

#endif
