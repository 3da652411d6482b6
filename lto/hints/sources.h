/* Sources: the values that a guard would test. A source is wanted, is not computed from other
 * values, and is either a proved constant, or public and hinted. */
#ifndef FUNCSPEC_HINTS_SOURCES_H
#define FUNCSPEC_HINTS_SOURCES_H

#include "lto/hints/hints.h"

bool fs_is_source(const struct fs_hinter *hinter, const struct fs_body *body, fs_id id);
/* Whether the function may be guarded, and has a source or a hinted cell. */
bool fs_may_want_guard(const struct fs_hinter *hinter, const struct fs_body *body);

#endif
