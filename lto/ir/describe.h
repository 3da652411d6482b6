/* Words for people: the names of slots and specs, and places in the source. */
#ifndef FUNCSPEC_IR_DESCRIBE_H
#define FUNCSPEC_IR_DESCRIBE_H

#include "lto/ir/slots.h"

const char *fs_describe_slot(const struct fs_body *body, struct fs_arena *arena, fs_id slot);
/* A `describe` hook for the kinds of fact whose slots are named after their node. */
const char *fs_describe_node(const struct fs_body *body, struct fs_arena *arena,
                             struct fs_slot slot);
/* What the fact binds its slot to. */
const char *fs_describe_bound(const struct fs_body *body, struct fs_arena *arena,
                              struct fs_fact fact);
/* "size=4, compare=by_name" */
const char *fs_describe_binding(const struct fs_program *program, struct fs_arena *arena,
                                const struct fs_spec *spec);
const char *fs_describe_spec(const struct fs_program *program, struct fs_arena *arena,
                             const struct fs_spec *spec);

const char *fs_demangled(struct fs_arena *arena, const char *symbol);
/* What stands for a unit in the source: the function, or a region's first instruction that has a
 * line. */
LLVMValueRef fs_anchor_of(const struct fs_program *program, fs_id unit);

/* Values as the source would write them, going by the debug information where there is any. */

const char *fs_describe_constant(const struct fs_program *program, struct fs_arena *arena,
                                 LLVMValueRef constant);
/* "size" or "plan->stride" with debug information, and else "arg 2" or "[arg 1+8]". */
const char *fs_describe_value(const struct fs_body *body, struct fs_arena *arena,
                              LLVMValueRef value);
const char *fs_describe_cell(const struct fs_body *body, struct fs_arena *arena,
                             const struct fs_cell *cell);

#endif
