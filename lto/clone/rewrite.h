/* Carries out a plan whose every clone has been tried. The program's index is stale afterwards. */
#ifndef FUNCSPEC_CLONE_REWRITE_H
#define FUNCSPEC_CLONE_REWRITE_H

#include "lto/clone/clone.h"
#include "lto/core/plan.h"

/* A host that gains guards, and the clones that they call. */
struct fs_guarded {
  struct fs_body *host;
  fs_ids specs;
};
typedef fs_vec(struct fs_guarded) fs_guarded_hosts;
fs_guarded_hosts fs_find_hosts(const struct fs_program *program, fs_ids clones,
                               struct fs_arena *arena);

void fs_set_callee(LLVMValueRef call, LLVMValueRef callee);
void fs_rewrite(const struct fs_trials *trials, struct fs_plan *plan);
/* The rewrite's last step. `origins` maps each new function to the unit that it was made from. An
 * inlined clone is left with no body. */
void fs_inline_clones(const struct fs_trials *trials, fs_ids clones, const struct fs_map *origins);

#endif
