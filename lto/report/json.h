/* report=FILE. docs/report.md defines the fields. */
#ifndef FUNCSPEC_REPORT_JSON_H
#define FUNCSPEC_REPORT_JSON_H

#include "lto/report/findings.h"

/* Before the rewrite, while every original can be named. Returns false after an error. */
bool fs_write_report(struct fs_planner *planner, fs_rejections rejections, int64_t code_bytes);

#endif
