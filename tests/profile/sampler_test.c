/* The sampler, on streams whose true shares are known. */
#include "lto/profile/data/recording.h"
#include "tests/profile/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WIDTH = 2, OTHER = -1 };

static uint64_t seed = 1, samples;
static struct fs_profile profile;
static struct fs_probe_record probe;

static void watch(uint64_t visits, void (*stream)(uint64_t visit, uint64_t *values)) {
  struct fs_sampler *sampler = calloc(1, fs_sampler_words(WIDTH) * sizeof(uint64_t));
  samples = 0;
  for (uint64_t visit = 0; visit < visits; visit++)
    if (--sampler->countdown < 0) {
      uint64_t values[WIDTH];
      stream(visit, values);
      fs_sampler_take(sampler, WIDTH, values, (enum fs_risk[WIDTH]){FS_HARMLESS});
      samples++;
    }
  fs_profile_free(&profile);
  probe = (struct fs_probe_record){.width = WIDTH};
  assert_true(fs_read_sampler(&profile, &probe, sampler));
  assert_int_equal(probe.total, visits);
  free(sampler);
}

static bool holds(const struct fs_seen_value *value, int64_t wanted) {
  return value->kind == FS_SEEN_OTHER ? wanted == OTHER : value->number == (uint64_t)wanted;
}

static uint64_t percent_of(int64_t first, int64_t second) {
  for (size_t i = 0; i < probe.tuple_count; i++)
    if (holds(&probe.tuples[i].values[0], first) && holds(&probe.tuples[i].values[1], second))
      return 100 * probe.tuples[i].count / probe.total;
  return 0;
}

static void constant(uint64_t visit, uint64_t *values) {
  (void)visit;
  values[0] = 0;
  values[1] = 3;
}

static void totals_are_exact_and_samples_few(void **state) {
  (void)state;
  for (uint64_t visits = 1; visits < 4000000; visits = 3 * visits + 1) {
    watch(visits, constant);
    assert_int_equal(percent_of(0, 3), 100);
    assert_in_range(samples, 1, 700 + visits / 900);
  }
}

static void periodic(uint64_t visit, uint64_t *values) {
  values[0] = visit % 4;
  values[1] = visit % 2;
}

static void a_period_hides_nothing(void **state) {
  (void)state;
  watch(2000000, periodic);
  assert_int_equal(probe.tuple_count, 4);
  for (int64_t i = 0; i < 4; i++)
    assert_in_range(percent_of(i, i % 2), 21, 28);
}

static void noisy(uint64_t visit, uint64_t *values) {
  values[0] = visit % 3 ? 4 : 1;
  values[1] = random_below(&seed, 2) ? 64 : 100 + random_below(&seed, 100000);
}

static void noise_in_one_column_spares_the_other(void **state) {
  (void)state;
  watch(2000000, noisy);
  assert_in_range(percent_of(4, 64), 29, 37);
  assert_in_range(percent_of(4, OTHER), 29, 37);
  assert_in_range(percent_of(1, 64), 13, 20);
  assert_in_range(percent_of(1, OTHER), 13, 20);
}

static void spread(uint64_t visit, uint64_t *values) {
  values[0] = visit % 5;
  values[1] = random_below(&seed, 14);
}

static void an_even_spread_does_not_split_the_tuples(void **state) {
  (void)state;
  watch(2000000, spread);
  for (int64_t i = 0; i < 5; i++)
    assert_in_range(percent_of(i, OTHER), 16, 23);
}

static void late(uint64_t visit, uint64_t *values) {
  values[0] = values[1] = visit < 1500000 ? 100 + visit : 8;
}

static void a_value_that_comes_late_gets_in(void **state) {
  (void)state;
  watch(2000000, late);
  assert_in_range(percent_of(8, 8), 22, 25);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(totals_are_exact_and_samples_few),
      cmocka_unit_test(a_period_hides_nothing),
      cmocka_unit_test(noise_in_one_column_spares_the_other),
      cmocka_unit_test(an_even_spread_does_not_split_the_tuples),
      cmocka_unit_test(a_value_that_comes_late_gets_in),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
