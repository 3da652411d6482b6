/* The judgement of `tune` and `train`, on made-up timings whose truth is known. */
#include "plugin/measure/verdict.h"
#include "tests/driver/fuzz.h"

enum { VARIANTS = 4, ROUNDS = 15, TRIALS = 1000 };

/* Each run has noise of its own and now and then a stall, and the machine slows as it goes. */
static int times_recommended(size_t wanted, const double truth[VARIANTS], double noise,
                             size_t rounds) {
  int times = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double seconds[VARIANTS][ROUNDS];
    const double *rows[VARIANTS];
    for (size_t v = 0; v < VARIANTS; v++) {
      rows[v] = seconds[v];
      for (size_t r = 0; r < rounds; r++)
        seconds[v][r] = truth[v] * (1 + 0.05 * (double)r) *
                        (1 + noise * (double)random_below(1000) / 1000) *
                        (random_below(50) ? 1 : 3);
    }
    times += fs_recommend(rows, VARIANTS, rounds) == wanted;
  }
  return times;
}

static void noise_is_not_a_gain(void **state) {
  (void)state;
  assert_in_range(times_recommended(0, (double[]){1, 1, 1, 1}, 0.5, ROUNDS), 950, TRIALS);
  assert_int_equal(times_recommended(0, (double[]){1, 0.995, 1.2, 1}, 0, ROUNDS), TRIALS);
}

static void smallest_budget_with_the_gain_wins(void **state) {
  (void)state;
  assert_in_range(times_recommended(2, (double[]){1, 0.9, 0.7, 0.7}, 0.05, ROUNDS), 950, TRIALS);
}

static void few_rounds_prove_nothing(void **state) {
  (void)state;
  assert_int_equal(times_recommended(0, (double[]){1, 0.5, 0.5, 0.5}, 0, 5), TRIALS);
}

/* The sign test's 95% interval for 10 pairs runs from the 2nd to the 9th. */
static void interval_is_the_sign_tests(void **state) {
  (void)state;
  const double base[] = {16, 16, 16, 16, 16, 16, 16, 16, 16, 16};
  struct fs_gain gain = fs_compare(base, (double[]){7, 15, 9, 10, 11, 12, 13, 14, 8, 6}, 10, 1);
  assert_true(gain.low == 2.0 / 16 && gain.median == 5.5 / 16 && gain.high == 9.0 / 16);
}

/* `wobble` moves the last row up and down by turns. */
static size_t chosen(const double truth[VARIANTS], const int64_t bytes[VARIANTS], double wobble) {
  double seconds[VARIANTS][ROUNDS];
  const double *rows[VARIANTS];
  for (size_t v = 0; v < VARIANTS; v++) {
    rows[v] = seconds[v];
    for (size_t r = 0; r < ROUNDS; r++)
      seconds[v][r] = truth[v] + (v + 1 < VARIANTS ? 0 : r % 2 ? wobble : -wobble);
  }
  return fs_choose(rows, bytes, VARIANTS, ROUNDS);
}

static void fastest_is_kept_and_on_a_tie_the_smallest(void **state) {
  (void)state;
  const int64_t bytes[] = {100, 300, 200, 90};
  assert_int_equal(chosen((double[]){1, 0.8, 0.9, 0.95}, bytes, 0), 1);
  assert_int_equal(chosen((double[]){1, 0.8, 0.805, 0.95}, bytes, 0), 2);
  assert_int_equal(chosen((double[]){1, 0.995, 1, 1.005}, bytes, 0), 0);
  assert_int_equal(chosen((double[]){1, 0.995, 1, 1}, bytes, 0), 3);
}

static void a_lucky_median_is_not_kept(void **state) {
  (void)state;
  assert_int_equal(chosen((double[]){1, 0.9, 1, 1}, (int64_t[]){100, 300, 200, 90}, 0.3), 1);
  assert_int_equal(chosen((double[]){1, 1, 1, 1}, (int64_t[]){100, 300, 200, 110}, 0.3), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(noise_is_not_a_gain),
      cmocka_unit_test(smallest_budget_with_the_gain_wins),
      cmocka_unit_test(few_rounds_prove_nothing),
      cmocka_unit_test(interval_is_the_sign_tests),
      cmocka_unit_test(fastest_is_kept_and_on_a_tie_the_smallest),
      cmocka_unit_test(a_lucky_median_is_not_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
