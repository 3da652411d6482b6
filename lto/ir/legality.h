/* What may be cloned, redirected and bound. Every rule that keeps a clone's meaning is here, but
 * those on memory, which are in memory.h. */
#ifndef FUNCSPEC_IR_LEGALITY_H
#define FUNCSPEC_IR_LEGALITY_H

#include "lto/ir/body.h"

/* Sets each unit's refusal, and pins the functions that assembly names. */
void fs_judge_functions(struct fs_program *program);
enum fs_reason fs_judge_region(const struct fs_region *region);
/* Whether the region ends in a tail call that may come back to its function. A threaded
 * interpreter makes those without end, so the guard too must jump to the clone, and not call it. */
bool fs_jumps_onward(const struct fs_region *region);
bool fs_takes_only_registers(const struct fs_program *program, LLVMValueRef function);
bool fs_points_into_frame(const struct fs_node *node);
/* Whether it is computed from a constant address. Such a pointer is never passed to a clone: alias
 * analysis has recorded which globals no argument can point to. */
bool fs_indexes_global(LLVMValueRef pointer);

/* Whether a function that holds the node can go on in a copy of itself, from a load. */
bool fs_may_fork(const struct fs_node *node, bool after_load);

/* The body that the call enters if its callee is `callee`, when their signatures agree. */
struct fs_body *fs_entered(const struct fs_program *program, LLVMValueRef call,
                           LLVMValueRef callee);
/* Whether callers may rely on what this body does. Another copy of an inline function may keep a
 * store that this one has optimized away, or give another value where the language allows two. */
bool fs_is_only_copy(const struct fs_body *body);
bool fs_may_redirect(LLVMValueRef call, const struct fs_body *callee);
bool fs_may_inline(const struct fs_body *clone, const struct fs_body *callee);
bool fs_may_bind_parameter(const struct fs_body *body, fs_id parameter);
/* Whether a constant is one value, the same wherever and whenever it is used. */
bool fs_is_definite(const struct fs_program *program, LLVMValueRef constant);
bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant);
/* Whether a pointer that merely equals this constant may belong to another object. */
bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant);

#endif
