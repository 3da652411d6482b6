/* From estimates to a plan of measured code. Selection and trials take turns: what is chosen gets
 * compiled, and its real bytes and calls may change the choice. */
#ifndef FUNCSPEC_LEDGER_H
#define FUNCSPEC_LEDGER_H

#include "lto/core/propose.h"
#include "lto/core/select.h"
#include "lto/ir/program.h"

struct fs_ledger {
  struct fs_program *program;
  struct fs_proposer *proposer;
  int64_t budget_bytes; /* the user's, which the terms ignore under stress */
  struct fs_terms terms;
  int64_t fuel; /* for trials */
  struct fs_plan plan;
};

/* Leaves a plan that meets the terms, and in which every byte has been measured. */
void fs_decide(struct fs_ledger *ledger);

#endif
