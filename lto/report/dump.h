/* dump=STAGE, for developers: the format is not stable. The estimate prints its own. */
#ifndef FUNCSPEC_REPORT_DUMP_H
#define FUNCSPEC_REPORT_DUMP_H

#include "lto/core/plan.h"
#include "lto/propose/summarize.h"

void fs_dump_summaries(const struct fs_analysis *analysis);
void fs_dump_hints(struct fs_analysis *analysis);
void fs_dump_plan(const struct fs_program *program, struct fs_plan *plan);

#endif
