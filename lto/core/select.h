/* Chooses the clones: the most saved cycles, less a price for each byte, within one budget. */
#ifndef FUNCSPEC_CORE_SELECT_H
#define FUNCSPEC_CORE_SELECT_H

#include "lto/core/plan.h"

struct fs_terms {
  int64_t budget_bytes;
  int64_t most_clones;
  double min_gain; /* cycles per byte */
  int64_t fuel;    /* sites to price */
};

/* Fills an empty plan. Returns the clones, those that do most for their bytes first. */
fs_ids fs_select(struct fs_plan *plan, struct fs_terms terms);
/* Drops the least useful clones until the plan meets the terms, and those that do not pay. */
void fs_trim(struct fs_plan *plan, struct fs_terms terms);
/* Fills an empty plan at random. A smaller `most_clones` gives a prefix of the same clones. */
fs_ids fs_select_randomly(struct fs_plan *plan, uint64_t seed, int64_t most_clones);

struct fs_verdict {
  enum fs_reason reason;
  int64_t bytes;       /* that its best move would add */
  double saved_cycles; /* by that move */
};

/* Why each open candidate that the plan lacks was left out, by spec. */
struct fs_verdict *fs_explain(struct fs_plan *plan, struct fs_terms terms);

typedef fs_vec(struct fs_price) fs_curve;
/* The plan's own price among those of smaller and larger budgets, by rising growth. */
fs_curve fs_trace_curve(struct fs_plan *plan, struct fs_terms terms);

#endif
