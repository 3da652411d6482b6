/* Where two blocks end alike and go on at the same place, the code generator keeps one copy of the
 * ending. Calls to one function in such blocks are twins, and their caller grows if they are sent
 * to different clones. */
#ifndef FUNCSPEC_CLONE_TWINS_H
#define FUNCSPEC_CLONE_TWINS_H

#include "lto/ir/body.h"
#include "lto/size/code_size.h"

/* For a clone's own calls, before it is measured: forbids merging those that may be parted. */
void fs_keep_calls_apart(const struct fs_program *program, fs_calls calls);
/* The units of the originals in which the spec's clone would take a call and leave its twin. */
fs_ids fs_parted_callers(struct fs_arena *arena, const struct fs_program *program,
                         const struct fs_spec *spec);
/* Compiles an original as if each of its calls to `callee` went to another function. */
struct fs_sizing fs_begin_sizing_apart(const struct fs_body *caller, LLVMValueRef callee);

#endif
