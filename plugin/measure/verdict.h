/* What a set of timings supports. Machines drift and stall, so runs are compared in pairs from the
 * same round, by their median, with the sign test's interval: it assumes nothing of the noise. */
#ifndef FUNCSPEC_MEASURE_VERDICT_H
#define FUNCSPEC_MEASURE_VERDICT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One build's costs, from the first round until it was retired. */
struct fs_timings {
  double *costs;
  size_t rounds;
  int64_t code_bytes;
  bool must_pay; /* it has a price besides its bytes, so it is kept only if it is surely faster */
};

/* The share of the base's cost that was saved: 0.25 is a quarter, and a loss is negative. */
struct fs_gain {
  double median, low, high; /* the bounds are infinite if there are too few rounds */
};

double fs_median(const struct fs_timings *timings);

/* Over the rounds that both ran. The interval holds with 95% confidence for `comparisons` of them
 * together. */
struct fs_gain fs_compare(const struct fs_timings *base, const struct fs_timings *other,
                          size_t comparisons);
/* The interval is above 0, and the median above the noise of code layout. */
bool fs_is_faster(struct fs_gain gain);

/* Row 0 is the base. Of the rows that are faster than it, takes the best median, or else the base.
 * Returns the smallest row that is shown to be no slower than that one. */
size_t fs_choose(const struct fs_timings *const *rows, size_t count, size_t comparisons);

/* Whether fresh runs of the two bear out that the winner was chosen over the runner-up. */
bool fs_is_confirmed(const struct fs_timings *winner, const struct fs_timings *runner_up);

#endif
