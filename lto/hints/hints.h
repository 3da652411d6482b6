/* Hints: the constants that a value is likely to hold, from the whole program's value sets. They
 * may be wrong in any way. A guard tests each before anything relies on it. */
#ifndef FUNCSPEC_IR_HINTS_H
#define FUNCSPEC_IR_HINTS_H

#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/ir/body.h"

/* flow_rules.c: states the program's rules, and solves them. */
void fs_trace_values(struct fs_program *program);

/* allocators.c: whether it seems to return new memory that it has put nothing in. */
bool fs_only_allocates(const struct fs_body *body, struct fs_arena *arena);

static inline fs_id fs_flow_of(const struct fs_body *body, fs_id node) {
  return body->first_flow == FS_NONE ? FS_NONE : body->first_flow + node;
}

/* Whether the set is a few constants, or a profile could make it so. */
bool fs_has_hint(const struct fs_program *program, fs_id set);
/* Whether any constant reaches the set at all. */
bool fs_may_be_constant(const struct fs_program *program, fs_id set);
/* The hint's values are empty if there is none. */
struct fs_hint fs_hint_for(struct fs_body *body, fs_id slot);
/* Where the constant that a slot holds was written, or null. */
LLVMValueRef fs_origin_of(struct fs_body *body, struct fs_fact fact);

struct fs_targets {
  struct fs_body *at[FS_MOST_FLOW_ITEMS];
  uint32_t count;
};
/* The functions that a call may enter, and those of them that are few enough to plan for. */
struct fs_targets fs_possible_targets(const struct fs_body *body, fs_id id);
struct fs_targets fs_likely_targets(const struct fs_body *body, fs_id call);

#endif
