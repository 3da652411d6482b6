/* From estimates to a plan of measured code. Selection and trials take turns: what is chosen gets
 * compiled, and its real bytes and calls may change the choice. */
#ifndef FUNCSPEC_CLONE_DECIDE_H
#define FUNCSPEC_CLONE_DECIDE_H

#include "lto/clone/overhead.h"
#include "lto/clone/shortcuts.h"
#include "lto/core/propose.h"
#include "lto/core/select.h"

struct fs_planner {
  struct fs_program *program;
  struct fs_proposer *proposer;
  struct fs_trials *trials;
  double run_cycles;    /* of a whole run, roughly */
  int64_t budget_bytes; /* the user's */
  int64_t room_bytes;   /* the most that the plan may add: the budget, unless a check has cut it */
  struct fs_terms terms;
  int64_t fuel;                  /* for trials */
  int64_t spare_fuel;            /* more of it, for the trials that confirm a large gain */
  int64_t check_fuel;            /* for each check of a plan's callers: see overhead.h */
  bool frugal;                   /* heat is guessed and no price was set, so link time counts too */
  struct fs_shortcuts shortcuts; /* chosen first, and taken out of the room and the terms */
  struct fs_plan plan;
  struct fs_overhead overhead; /* of the plan */
  fs_ids *measured_guards;     /* by host: the specs whose guard bytes add up to a measurement */
};

/* Leaves a plan of measured code that fits its room. */
void fs_decide(struct fs_planner *planner);
/* Makes the plan measured and within its room again, after refusals. It only takes clones away. */
void fs_make_exact(struct fs_planner *planner);
/* Prices the same choices again, less any that have no good clone. */
void fs_reprice(struct fs_planner *planner);
/* What the plan and the shortcuts add to the program's code, and the part that objects may not
 * show. */
int64_t fs_planned_growth(const struct fs_planner *planner);
int64_t fs_planned_linker_bytes(const struct fs_planner *planner);

#endif
