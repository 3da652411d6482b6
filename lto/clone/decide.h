/* From estimates to a plan of measured code. Selection and trials take turns: what is chosen gets
 * compiled, and its real bytes and calls may change the choice. */
#ifndef FUNCSPEC_CLONE_DECIDE_H
#define FUNCSPEC_CLONE_DECIDE_H

#include "lto/clone/clone.h"
#include "lto/core/propose.h"
#include "lto/core/select.h"

struct fs_ledger {
  struct fs_program *program;
  struct fs_proposer *proposer;
  struct fs_trials *trials;
  double run_cycles;    /* of a whole run, roughly */
  int64_t budget_bytes; /* the user's, which the terms ignore under stress */
  struct fs_terms terms;
  int64_t fuel; /* for trials */
  struct fs_plan plan;
  fs_ids *measured_guards; /* by host: the specs whose guard bytes add up to a measurement */
};

/* Leaves a plan that meets the terms, and in which every byte has been measured. */
void fs_decide(struct fs_ledger *ledger);
/* The same again, after some of its clones were refused. It only takes clones away. */
void fs_make_exact(struct fs_ledger *ledger);
/* The most that the plan adds to the program's code. */
int64_t fs_planned_growth(const struct fs_ledger *ledger);

#endif
