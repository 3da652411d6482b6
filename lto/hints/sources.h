/* Sources: the values that a guard would test. A source is wanted, is not computed from other
 * values, and is either a proved constant, or public and hinted. */
#ifndef FUNCSPEC_HINTS_SOURCES_H
#define FUNCSPEC_HINTS_SOURCES_H

#include "lto/hints/hints.h"

bool fs_is_source(const struct fs_hinter *hinter, const struct fs_body *body, fs_id id);
/* Whether a wanted slot needs no test, or a profile or a guess could say that its test will pass.
 */
bool fs_is_worth_testing(struct fs_hinter *hinter, const struct fs_body *body, fs_id slot);
/* Whether the function may be guarded, and has something to test. */
bool fs_may_want_guard(struct fs_hinter *hinter, const struct fs_body *body);
bool fs_is_clamp(const struct fs_node *node); /* a minimum or maximum of two integers */

#endif
