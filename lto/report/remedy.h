/* The options under which a link would make a clone that this one left out. */
#ifndef FUNCSPEC_REPORT_REMEDY_H
#define FUNCSPEC_REPORT_REMEDY_H

#include "lto/clone/decide.h"
#include "lto/report/verdicts.h"

/* Fills in each `remedy`, where an option can help. */
void fs_find_remedies(struct fs_planner *planner, fs_rejections rejections);

#endif
