/* Which functions may be copied at all. docs/safety.md lists the reasons for a refusal. */
#ifndef FUNCSPEC_LEGAL_FUNCTIONS_H
#define FUNCSPEC_LEGAL_FUNCTIONS_H

#include "lto/ir/body.h"

/* Sets each unit's refusal, and pins the functions that assembly names. */
void fs_judge_functions(struct fs_program *program);
bool fs_may_return_twice(const struct fs_program *program, LLVMValueRef call);
/* A function that may be replaced may still have a guard: the replacement never runs the guard. */
bool fs_may_hold_guard(const struct fs_body *body);
/* Judges a clone anew, as it holds code that its original did not: direct and inlined calls. */
enum fs_reason fs_judge_clone(const struct fs_body *clone);
/* The program's own `calloc` or `memset` may call the clone, which must not turn into a call back.
 */
void fs_forbid_own_idioms(const struct fs_program *program, LLVMValueRef clone);

#endif
