/* What was not cloned, and why: for the report, the remarks and the warnings alike. */
#ifndef FUNCSPEC_REPORT_FINDINGS_H
#define FUNCSPEC_REPORT_FINDINGS_H

#include "lto/clone/decide.h"
#include "lto/report/verdicts.h"

bool *fs_find_cloned(struct fs_planner *planner); /* by body: it, or a part of it, has a clone */
fs_rejections fs_list_rejections(struct fs_planner *planner);
void fs_emit_remarks(struct fs_planner *planner, fs_rejections rejections);
/* Warns of each "always" annotation that could not be served. */
void fs_warn_of_always(const struct fs_planner *planner, fs_rejections rejections);

#endif
