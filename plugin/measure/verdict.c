#include "plugin/measure/verdict.h"

#include "plugin/measure/tuning.h"
#include "plugin/support/support.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, by_value);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double fs_median(const double *values, size_t count) {
  double *copy = fs_allocate(count, sizeof *copy);
  for (size_t i = 0; i < count; i++)
    copy[i] = values[i];
  return sort_for_median(copy, count);
}

/* The largest k for which fewer than k heads, in `rounds` tosses of a coin, is at most `rate`. */
static size_t tail_rank(size_t rounds, double rate) {
  double exactly = ldexp(1, -(int)rounds), at_most = exactly;
  size_t heads = 0;
  for (; at_most <= rate; heads++) {
    exactly *= (double)(rounds - heads) / (double)(heads + 1);
    at_most += exactly;
  }
  return heads;
}

struct fs_gain fs_compare(const double *base, const double *seconds, size_t rounds,
                          size_t comparisons) {
  double *gains = fs_allocate(rounds, sizeof *gains);
  for (size_t i = 0; i < rounds; i++)
    gains[i] = 1 - seconds[i] / base[i];
  double median = sort_for_median(gains, rounds);
  size_t rank = tail_rank(rounds, FS_FALSE_ALARM_RATE / 2 / (double)comparisons);
  return rank ? (struct fs_gain){median, gains[rank - 1], gains[rounds - rank]}
              : (struct fs_gain){median, -INFINITY, INFINITY};
}

size_t fs_recommend(const double *const *seconds, size_t variants, size_t rounds) {
  size_t best = 0;
  for (size_t i = 1; i < variants; i++)
    if (fs_compare(seconds[0], seconds[i], rounds, variants - 1).low > FS_LAYOUT_NOISE &&
        fs_compare(seconds[best], seconds[i], rounds, variants - 1).low > FS_LAYOUT_NOISE)
      best = i;
  return best;
}

static bool is_sure(struct fs_gain gain) {
  return gain.low > 0 && gain.median > FS_LAYOUT_NOISE;
}

size_t fs_choose(const double *const *seconds, const int64_t *code_bytes, size_t variants,
                 size_t rounds) {
  struct fs_gain *gains = fs_allocate(variants, sizeof *gains);
  size_t fastest = 0;
  for (size_t i = 1; i < variants; i++) {
    gains[i] = fs_compare(seconds[0], seconds[i], rounds, variants - 1);
    if (is_sure(gains[i]) && gains[i].median > gains[fastest].median)
      fastest = i;
  }
  size_t chosen = fastest;
  double least = fmax(gains[fastest].median - FS_LAYOUT_NOISE, 0);
  for (size_t i = 1; i < variants; i++)
    if (isfinite(gains[i].low) && gains[i].median >= least && (!fastest || gains[i].low > 0) &&
        code_bytes[i] < code_bytes[chosen])
      chosen = i;
  return chosen;
}
