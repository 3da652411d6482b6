#include "plugin/measure/comparison.h"

#include "plugin/measure/tuning.h"

#include <math.h>

static int by_value(const void *a, const void *b) {
  return fs_order(*(const double *)a, *(const double *)b);
}

static double sort_for_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, by_value);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double fs_median(const struct fs_timings *timings) {
  double *copy = fs_copy(&fs_memory, timings->costs, timings->rounds * sizeof *copy);
  return sort_for_median(copy, timings->rounds);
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

struct fs_gain fs_compare(const struct fs_timings *base, const struct fs_timings *other,
                          size_t comparisons) {
  size_t rounds = base->rounds < other->rounds ? base->rounds : other->rounds;
  double *gains = fs_allocate(rounds, sizeof *gains);
  for (size_t i = 0; i < rounds; i++)
    gains[i] = 1 - other->costs[i] / base->costs[i];
  double median = sort_for_median(gains, rounds);
  size_t rank = tail_rank(rounds, FS_FALSE_ALARM_RATE / 2 / (double)comparisons);
  return rank ? (struct fs_gain){median, gains[rank - 1], gains[rounds - rank]}
              : (struct fs_gain){median, -INFINITY, INFINITY};
}

bool fs_is_faster(struct fs_gain gain) {
  return gain.low > 0 && gain.median > FS_LAYOUT_NOISE;
}

static size_t find_fastest(const struct fs_timings *const *rows, size_t count, size_t comparisons) {
  size_t fastest = 0;
  double best = 0;
  for (size_t i = 1; i < count; i++) {
    struct fs_gain gain = fs_compare(rows[0], rows[i], comparisons);
    if (!rows[i]->must_pay && fs_is_faster(gain) && gain.median > best) {
      fastest = i;
      best = gain.median;
    }
  }
  for (size_t i = 1; i < count; i++)
    if (rows[i]->must_pay && fs_is_faster(fs_compare(rows[fastest], rows[i], comparisons)))
      fastest = i;
  return fastest;
}

size_t fs_choose(const struct fs_timings *const *rows, size_t count, size_t comparisons) {
  size_t fastest = find_fastest(rows, count, comparisons), chosen = fastest;
  for (size_t i = 1; i < count; i++)
    if (!rows[i]->must_pay && rows[i]->code_bytes < rows[chosen]->code_bytes &&
        fs_compare(rows[fastest], rows[i], comparisons).low >= -FS_LAYOUT_NOISE &&
        fs_compare(rows[0], rows[i], comparisons).median >= 0)
      chosen = i;
  return chosen;
}

bool fs_is_confirmed(const struct fs_timings *winner, const struct fs_timings *runner_up) {
  double least = winner->code_bytes < runner_up->code_bytes ? -FS_LAYOUT_NOISE : 0;
  return fs_compare(runner_up, winner, 1).median > (winner->must_pay ? FS_LAYOUT_NOISE : least);
}
