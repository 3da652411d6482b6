/* A finished comparison, in words and figures. */
#ifndef FUNCSPEC_MEASURE_TABLE_H
#define FUNCSPEC_MEASURE_TABLE_H

#include "plugin/measure/comparison.h"

/* `time`, `instructions`, `weighted instructions` or `score`. */
const char *fs_unit_of(const struct fs_workload *workload);

/* A percentage and, unless it was counted, its interval. */
const char *fs_format_gain(const struct fs_workload *workload, struct fs_gain gain);
void fs_print_table(FILE *out, const struct fs_comparison *comparison, const char *heading);

/* What a variant does better than the base, as a phrase to follow the word `which`. */
const char *fs_describe_merit(const struct fs_comparison *comparison,
                              const struct fs_variant *variant);
/* A sentence on the fresh runs, if there were any. */
void fs_print_confirmation(FILE *out, const struct fs_comparison *comparison,
                           const struct fs_variant *kept);
/* Sentences on the gain over the peer, the fresh runs, and the outputs that were compared. */
void fs_print_evidence(FILE *out, const struct fs_comparison *comparison,
                       const struct fs_variant *kept);

#endif
