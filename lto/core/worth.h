/* What a byte of code is worth when the user has not said. Cycles per byte mean little by
 * themselves, as the length of a run is a guess. So a byte is priced in shares of the run, and by
 * what the other bytes of the plan earn: the last half of them often buys 2% of the gain. */
#ifndef FUNCSPEC_CORE_WORTH_H
#define FUNCSPEC_CORE_WORTH_H

#include "lto/core/plan.h"

/* Both give cycles per byte. At the first, a guessed gain is worth its share of the budget. */
double fs_full_price(double run_cycles, int64_t budget_bytes);
/* The price at the knee of the curve of gain against bytes, given the plan that a price has led to.
 * The more that plan is expected to save, the more its further clones are believed. */
double fs_price_at_knee(double run_cycles, struct fs_price plan, double price);

#endif
