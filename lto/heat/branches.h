/* Which way a branch goes, when no profile says. Each side shows some signs: it grows a buffer, it
 * prints an error, it is taken when a counter runs out. A sign multiplies that side's odds by a
 * factor, and the factors in tuning.h were fitted to the profiles of real programs. */
#ifndef FUNCSPEC_HEAT_BRANCHES_H
#define FUNCSPEC_HEAT_BRANCHES_H

#include "lto/ir/body.h"

/* What a call to a function means for the branch that leads to it. */
struct fs_habits {
  double work;    /* the size cost of its longest path, callees included */
  unsigned signs; /* the signs that every call to it shows, a bit each */
  bool succeeds;  /* it may end the program, and not as a failure */
};

/* By unit. `order` has callers first. */
const struct fs_habits *fs_find_habits(struct fs_program *program, fs_ids order);
/* Fills in `probabilities`, by edge. They start as LLVM's or as zeros; LLVM's firm ones stay. */
void fs_guess_branches(const struct fs_habits *habits, const struct fs_body *body, double entries,
                       double *probabilities);

#endif
