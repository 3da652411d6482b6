/* What a plan adds to the program beyond the bytes of its specs. Some of that is known: PLT
 * entries, padding, and the CPU's detector. But a caller can also grow when its calls go to clones,
 * as when two calls that shared their code no longer do. An allowance covers that while the plan is
 * well within its budget. Near the budget, each such caller is compiled as the rewrite will leave
 * it. If that would take more than the fuel given, the plan must leave room for the allowance. */
#ifndef FUNCSPEC_CLONE_OVERHEAD_H
#define FUNCSPEC_CLONE_OVERHEAD_H

#include "lto/clone/clone.h"
#include "lto/core/plan.h"

struct fs_overhead {
  int64_t bytes;
  int64_t linker_bytes;    /* the part of `bytes` that no object file shows */
  bool near_budget;        /* callers were compiled, and `bytes` includes their growth */
  int64_t allowance_bytes; /* if they were not, the most that they are taken to grow */
};

/* The plan's clones and guards must have been measured. */
struct fs_overhead fs_measure_overhead(struct fs_trials *trials, struct fs_plan *plan,
                                       int64_t budget_bytes, int64_t fuel);
/* What so many new PLT entries add to the program. */
int64_t fs_plt_bytes(const struct fs_trials *trials, int64_t entries);

#endif
