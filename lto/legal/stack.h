/* A clone's frame can be much larger than its original's: it takes in the buffers of what it
 * inlines, and a variable-length array of a known length becomes a slot that is always there. A
 * thread with a small stack has little to spare, and in a recursion every level pays. */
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

/* Whether `code`, which is `host` or a clone of it, may take that much stack where the host took
 * `before_bytes`. */
bool fs_fits_stack(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef code,
                   int64_t before_bytes, int64_t after_bytes);
/* Whether a clone of `host` has room to inline the callee. */
bool fs_has_stack_for(struct fs_call_graph *graph, const struct fs_body *host, LLVMValueRef clone,
                      const struct fs_body *callee);
/* Whether -Wframe-larger-than would warn of a frame of this size. */
bool fs_draws_frame_warning(LLVMValueRef function, int64_t frame_bytes);

#endif
