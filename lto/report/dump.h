/* dump=STAGE, for developers: the format is not stable. The estimate prints its own. */
#ifndef FUNCSPEC_IR_DUMP_H
#define FUNCSPEC_IR_DUMP_H

#include "lto/core/plan.h"
#include "lto/ir/program.h"

void fs_dump_summaries(const struct fs_program *program);
void fs_dump_hints(const struct fs_program *program);
void fs_dump_plan(const struct fs_program *program, struct fs_plan *plan);

#endif
