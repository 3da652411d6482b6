/* The heuristic numbers of choosing clones by measurement. */
#ifndef FUNCSPEC_FEEDBACK_TUNING_H
#define FUNCSPEC_FEEDBACK_TUNING_H

/* Training measures a plan with this many times the budget and this share of the least gain, so
 * that clones which the estimate underrates get their chance. */
#define FS_WIDE_BUDGET_FACTOR 2
#define FS_WIDE_MIN_GAIN_SHARE 0.25

#endif
