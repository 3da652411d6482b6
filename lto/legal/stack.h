/* A clone's frame can be much larger than its original's: it takes in the buffers of what it
 * inlines, and a variable-length array of a known length becomes a slot that is always there. In a
 * recursion every level pays for that, and the program overflows a stack that it had fitted. */
#ifndef FUNCSPEC_LEGAL_STACK_H
#define FUNCSPEC_LEGAL_STACK_H

#include "lto/ir/body.h"

/* Who may call whom. A call through a pointer may reach any function of its type whose address is
 * taken, and code outside the link any such function, or any that is exported. It starts as zero.
 */
struct fs_call_graph {
  fs_vec(fs_ids) callees; /* by node: the bodies, and then one for each type of function */
  struct fs_map types;    /* type -> node */
};

/* Whether `code`, which is `host` or a clone of it, may lead to another call of `host`. */
bool fs_may_recur(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef code);
/* The most stack that may take the place of a frame. */
int64_t fs_most_stack_bytes(int64_t frame_bytes, bool recursive);
/* Whether inlining the callee would use up what a recursion's frame may grow by. */
bool fs_has_large_slots(const struct fs_body *callee);

#endif
