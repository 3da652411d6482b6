/* Where a profiled run spends its cycles, for the report. */
#ifndef FUNCSPEC_REPORT_HOTTEST_H
#define FUNCSPEC_REPORT_HOTTEST_H

#include "lto/propose/summarize.h"

struct fs_hot_function {
  const struct fs_body *body;
  double cycles;
};
typedef fs_vec(struct fs_hot_function) fs_hot_functions;

/* The few functions with the most cycles of their own, hottest first. */
fs_hot_functions fs_find_hottest(const struct fs_analysis *analysis);
/* The cycles of the blocks that compute on vectors, which a newer CPU might do wider. */
double fs_vector_cycles(const struct fs_analysis *analysis);

#endif
