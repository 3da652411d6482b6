/* Values as the source would write them, going by the debug information where there is any. */
#ifndef FUNCSPEC_IR_SOURCE_NAMES_H
#define FUNCSPEC_IR_SOURCE_NAMES_H

#include "lto/ir/body.h"

const char *fs_describe_constant(const struct fs_program *program, struct fs_arena *arena,
                                 LLVMValueRef constant);
/* "size" or "plan->stride" with debug information, and else "arg 2" or "[arg 1+8]". */
const char *fs_describe_value(const struct fs_body *body, struct fs_arena *arena,
                              LLVMValueRef value);
const char *fs_describe_cell(const struct fs_body *body, struct fs_arena *arena,
                             const struct fs_cell *cell);

#endif
