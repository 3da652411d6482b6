/* What a set of timings supports. Machines drift and stall, so runs are compared in pairs from the
 * same round, by their median, with the sign test's interval: it assumes nothing of the noise. */
#ifndef FUNCSPEC_MEASURE_VERDICT_H
#define FUNCSPEC_MEASURE_VERDICT_H

#include <stddef.h>
#include <stdint.h>

/* The share of the base's time that was saved: 0.25 is a quarter, and a loss is negative. */
struct fs_gain {
  double median, low, high; /* the bounds are infinite if there are too few rounds */
};

double fs_median(const double *values, size_t count);

/* The interval holds with 95% confidence for `comparisons` of them together. */
struct fs_gain fs_compare(const double *base, const double *seconds, size_t rounds,
                          size_t comparisons);

/* `seconds` has a row for each variant, by rising budget, and row 0 is the base. A row is preferred
 * only if it surely beats both the base and the row preferred so far. Returns that row, or 0. */
size_t fs_recommend(const double *const *seconds, size_t variants, size_t rounds);

/* The rows come in any order after the base. The fastest is the one with the best median, of those
 * that surely beat the base, or else the base. Returns the smallest row that ties with it: one that
 * is within the noise of layout, and no slower than the base. */
size_t fs_choose(const double *const *seconds, const int64_t *code_bytes, size_t variants,
                 size_t rounds);

#endif
