/* The judgement of `tune` and `train`, on made-up timings whose truth is known. */
#include "plugin/measure/comparison.h"
#include "tests/driver/fuzz.h"

enum { VARIANTS = 4, ROUNDS = 15, TRIALS = 1000 };

static const int64_t rising_bytes[VARIANTS] = {100, 200, 300, 400};

struct table {
  double costs[VARIANTS][ROUNDS];
  struct fs_timings timings[VARIANTS];
};

static size_t choose_from(struct table *table, const int64_t bytes[VARIANTS], size_t rounds) {
  const struct fs_timings *rows[VARIANTS];
  for (size_t v = 0; v < VARIANTS; v++) {
    table->timings[v] =
        (struct fs_timings){table->costs[v], rounds, bytes[v], table->timings[v].must_pay};
    rows[v] = &table->timings[v];
  }
  return fs_choose(rows, VARIANTS, VARIANTS - 1);
}

/* Each run has noise of its own and now and then a stall, and the machine slows as it goes. */
static int times_chosen(size_t wanted, const double truth[VARIANTS], const int64_t bytes[VARIANTS],
                        double noise, size_t rounds) {
  int times = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    struct table table = {0};
    for (size_t v = 0; v < VARIANTS; v++)
      for (size_t r = 0; r < rounds; r++)
        table.costs[v][r] = truth[v] * (1 + 0.05 * (double)r) *
                            (1 + noise * (double)random_below(1000) / 1000) *
                            (random_below(50) ? 1 : 3);
    times += choose_from(&table, bytes, rounds) == wanted;
  }
  return times;
}

static void noise_is_not_a_gain(void **state) {
  (void)state;
  assert_in_range(times_chosen(0, (double[]){1, 1, 1, 1}, rising_bytes, 0.5, ROUNDS), 950, TRIALS);
  assert_int_equal(times_chosen(0, (double[]){1, 0.995, 1.2, 1}, rising_bytes, 0, ROUNDS), TRIALS);
}

static void a_real_gain_is_found(void **state) {
  (void)state;
  assert_in_range(times_chosen(2, (double[]){1, 0.9, 0.7, 0.9}, rising_bytes, 0.05, ROUNDS), 950,
                  TRIALS);
}

/* Noise that is spread evenly over 35% has a standard deviation of 10%. */
static void a_smaller_slower_build_is_not_kept(void **state) {
  (void)state;
  assert_in_range(
      times_chosen(1, (double[]){1, 1.03, 1, 1}, (int64_t[]){100, 90, 200, 200}, 0.35, ROUNDS), 0,
      10);
}

static void few_rounds_prove_nothing(void **state) {
  (void)state;
  assert_int_equal(times_chosen(0, (double[]){1, 0.5, 0.5, 0.5}, rising_bytes, 0, 5), TRIALS);
}

/* The sign test's 95% interval for 10 pairs runs from the 2nd to the 9th. */
static void interval_is_the_sign_tests(void **state) {
  (void)state;
  double base[] = {16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16},
         other[] = {7, 15, 9, 10, 11, 12, 13, 14, 8, 6};
  struct fs_gain gain = fs_compare(&(struct fs_timings){base, .rounds = 11},
                                   &(struct fs_timings){other, .rounds = 10}, 1);
  assert_true(gain.low == 2.0 / 16 && gain.median == 5.5 / 16 && gain.high == 9.0 / 16);
}

/* `wobble` moves the last row up and down by turns. */
static size_t chosen(const double truth[VARIANTS], const int64_t bytes[VARIANTS], double wobble,
                     bool last_must_pay) {
  struct table table = {.timings[VARIANTS - 1].must_pay = last_must_pay};
  for (size_t v = 0; v < VARIANTS; v++)
    for (size_t r = 0; r < ROUNDS; r++)
      table.costs[v][r] = truth[v] + (v + 1 < VARIANTS ? 0 : r % 2 ? wobble : -wobble);
  return choose_from(&table, bytes, ROUNDS);
}

static void fastest_is_kept_and_on_a_tie_the_smallest(void **state) {
  (void)state;
  const int64_t bytes[] = {100, 300, 200, 90};
  assert_int_equal(chosen((double[]){1, 0.8, 0.9, 0.95}, bytes, 0, false), 1);
  assert_int_equal(chosen((double[]){1, 0.8, 0.805, 0.95}, bytes, 0, false), 2);
  assert_int_equal(chosen((double[]){1, 0.995, 1, 1.005}, bytes, 0, false), 0);
  assert_int_equal(chosen((double[]){1, 0.995, 1, 1}, bytes, 0, false), 3);
}

static void a_lucky_median_is_not_kept(void **state) {
  (void)state;
  const int64_t bytes[] = {100, 300, 200, 90};
  assert_int_equal(chosen((double[]){1, 0.9, 1, 1}, bytes, 0.3, false), 1);
  assert_int_equal(chosen((double[]){1, 1, 1, 1}, bytes, 0.3, false), 0);
}

static void deferral_must_beat_the_best_of_the_rest(void **state) {
  (void)state;
  const int64_t bytes[] = {100, 300, 200, 90};
  assert_int_equal(chosen((double[]){1, 0.8, 0.9, 0.8}, bytes, 0.05, true), 1);
  assert_int_equal(chosen((double[]){1, 0.8, 0.9, 0.8}, bytes, 0, true), 1);
  assert_int_equal(chosen((double[]){1, 0.8, 0.9, 0.7}, bytes, 0.05, true), 3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(noise_is_not_a_gain),
      cmocka_unit_test(a_real_gain_is_found),
      cmocka_unit_test(a_smaller_slower_build_is_not_kept),
      cmocka_unit_test(deferral_must_beat_the_best_of_the_rest),
      cmocka_unit_test(few_rounds_prove_nothing),
      cmocka_unit_test(interval_is_the_sign_tests),
      cmocka_unit_test(fastest_is_kept_and_on_a_tie_the_smallest),
      cmocka_unit_test(a_lucky_median_is_not_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
