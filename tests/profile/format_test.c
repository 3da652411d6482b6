/* The file format and merging, on the committed sample and on seeded damage to it. */
#include "lto/profile/data/recording.h"
#include "tests/profile/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static unsigned char sample[4096];
static size_t sample_size;

static int load_sample(void **state) {
  (void)state;
  FILE *file = fopen(SAMPLE_PROFILE, "r");
  if (!file)
    return -1;
  sample_size = fread(sample, 1, sizeof sample, file);
  return fclose(file);
}

/* Decodes from a block of the exact size, so that a sanitizer sees any read past the end. Whatever
 * is accepted must also merge, and then survive a round trip. */
static const char *judge(const unsigned char *bytes, size_t size) {
  unsigned char *copy = memcpy(malloc(size + !size), bytes, size), *written;
  struct fs_profile profile = {0}, sum = {0};
  const char *error = fs_profile_decode(&profile, copy, size);
  if (!error) {
    assert_null(fs_profile_merge(&sum, &profile));
    assert_null(fs_profile_decode(&profile, copy, size));
    assert_null(fs_profile_merge(&sum, &profile));
    assert_null(fs_profile_encode(&sum, &written, &size));
    assert_null(fs_profile_decode(&profile, written, size));
    assert_int_equal(profile.function_count, sum.function_count);
    free(written);
  }
  fs_profile_free(&profile);
  fs_profile_free(&sum);
  free(copy);
  return error;
}

static void the_sample_is_written_back_unchanged(void **state) {
  (void)state;
  struct fs_profile profile = {0};
  unsigned char *bytes;
  size_t size;
  assert_null(fs_profile_read(&profile, SAMPLE_PROFILE));
  assert_null(fs_profile_encode(&profile, &bytes, &size));
  assert_int_equal(size, sample_size);
  assert_memory_equal(bytes, sample, size);
  free(bytes);
  fs_profile_free(&profile);
}

static void every_cut_and_flipped_bit_is_refused(void **state) {
  (void)state;
  for (size_t size = 0; size < sample_size; size++)
    assert_non_null(judge(sample, size));
  assert_string_equal(judge(sample, sample_size + 1),
                      "the profile is damaged: bytes follow its end");
  for (size_t bit = 0; bit < 8 * sample_size; bit++) {
    sample[bit / 8] ^= 1U << bit % 8;
    assert_non_null(judge(sample, sample_size));
    sample[bit / 8] ^= 1U << bit % 8;
  }
}

static void seal(unsigned char *bytes, size_t size) {
  uint64_t length = size - FS_PROFILE_HEADER_BYTES;
  uint64_t checksum = fs_profile_checksum(bytes + FS_PROFILE_HEADER_BYTES, length);
  for (int i = 0; i < 8; i++) {
    bytes[12 + i] = (unsigned char)(length >> 8 * i);
    bytes[20 + i] = (unsigned char)(checksum >> 8 * i);
  }
}

static void damage_under_a_good_checksum_is_survived(void **state) {
  (void)state;
  enum { ROUNDS = 30000 };
  uint64_t seed = 1;
  int accepted = 0;
  for (int round = 0; round < ROUNDS; round++) {
    unsigned char bytes[sizeof sample];
    size_t size = sample_size;
    memcpy(bytes, sample, size);
    for (uint64_t edits = 1 + random_below(&seed, 3); edits; edits--) {
      size_t at = FS_PROFILE_HEADER_BYTES + random_below(&seed, size - FS_PROFILE_HEADER_BYTES);
      uint64_t kind = random_below(&seed, 8);
      if (kind == 0)
        memmove(bytes + at, bytes + at + 1, --size - at);
      else if (kind == 1)
        memset(bytes + at, 0xff, random_below(&seed, 12));
      else
        bytes[at] = (unsigned char)random_below(&seed, kind < 5 ? 4 : 256);
    }
    seal(bytes, size);
    accepted += !judge(bytes, size);
  }
  assert_in_range(accepted, ROUNDS / 20, ROUNDS - ROUNDS / 20);
}

/* A file of one recording, whose function has a counter and a probe of one pointer. */
static size_t make_recording(unsigned char *bytes) {
  uint64_t zero = 0, mark = FS_OUTLINE_SYMBOL;
  struct fs_column column = {0, "p", FS_COLUMN_POINTER, 64};
  struct fs_probe_record probe = {.width = 1, .columns = &column};
  struct fs_function_record records[] = {{{"f", 1}, 1, 1, &zero, &probe},
                                         {{"table", 2}, 1, 0, &mark, NULL}};
  unsigned char *outline;
  struct fs_recording *recording = (struct fs_recording *)(bytes + FS_PAGE_BYTES);
  size_t size;
  assert_null(fs_profile_encode(&(struct fs_profile){2, records, NULL}, &outline, &size));
  *recording = (struct fs_recording){0, 1 + fs_sampler_words(1), size};
  memcpy((char *)recording + fs_outline_offset(recording), outline, size);
  free(outline);
  struct fs_sampler *sampler = (struct fs_sampler *)((uint64_t *)(recording + 1) + 1);
  fs_sampler_take(sampler, 1, &(uint64_t){(uint64_t)1 << 32 | 8}, &(enum fs_risk){FS_SIMPLE});
  uint64_t end = FS_PAGE_BYTES + fs_outline_offset(recording) + size;
  memcpy(bytes, &end, sizeof end);
  return end;
}

/* Counts have no checksum, since they change. Whatever they hold must give a well-formed profile.
 */
static void damage_to_a_recording_is_survived(void **state) {
  (void)state;
  uint64_t seed = 1;
  unsigned char *whole = calloc(2, FS_PAGE_BYTES);
  size_t size = make_recording(whole);
  for (int round = 0; round < 3000; round++) {
    unsigned char *bytes = memcpy(malloc(size), whole, size), *written;
    for (int edits = round ? 1 + round % 40 : 0; edits; edits--)
      bytes[FS_PAGE_BYTES + random_below(&seed, round % 2 ? 200 : size - FS_PAGE_BYTES)] =
          (unsigned char)random_below(&seed, 256);
    struct fs_profile profile = {0};
    const char *error = fs_read_recordings(&profile, bytes, size, 0);
    if (!round) {
      assert_null(error);
      assert_string_equal(profile.functions[0].probes[0].tuples[0].values[0].symbol.name, "table");
      assert_string_equal(fs_read_recordings(&profile, bytes, size - 1, 0), FS_PROFILE_CUT_SHORT);
    }
    size_t length;
    assert_null(fs_profile_encode(&profile, &written, &length));
    assert_null(judge(written, length));
    fs_profile_free(&profile);
    free(written);
    free(bytes);
  }
  free(whole);
}

enum { NOISE = 2 * (FS_PROBE_TUPLES - 1) };

/* One run of `f`, whose probe saw 5 `common` times and other numbers, from `noise`, twice each. */
static void add_run(struct fs_profile *sum, uint64_t hash, uint64_t common, uint64_t noise) {
  struct fs_column column = {0, "n", FS_COLUMN_INTEGER, 32};
  struct fs_seen_value values[FS_PROBE_TUPLES];
  struct fs_seen_tuple tuples[FS_PROBE_TUPLES];
  for (size_t i = 0; i < FS_PROBE_TUPLES; i++) {
    values[i] = (struct fs_seen_value){.kind = FS_SEEN_NUMBER, .number = i ? noise + i : 5};
    tuples[i] = (struct fs_seen_tuple){i ? 2 : common, 1, &values[i]};
  }
  struct fs_probe_record probe = {1, common + NOISE, 1, FS_PROBE_TUPLES, &column, tuples};
  struct fs_function_record function = {{"f", hash}, 1, 1, &probe.total, &probe};
  struct fs_profile run = {1, &function, NULL}, copy = {0};
  unsigned char *bytes;
  size_t size;
  assert_null(fs_profile_encode(&run, &bytes, &size));
  assert_null(fs_profile_decode(&copy, bytes, size));
  assert_null(fs_profile_merge(sum, &copy));
  free(bytes);
}

static void a_frequent_value_outlasts_noise(void **state) {
  (void)state;
  struct fs_profile sum = {0};
  for (uint64_t run = 1; run <= 100; run++)
    add_run(&sum, 1, 3, 100 * run);
  const struct fs_probe_record *probe = sum.functions[0].probes;
  assert_int_equal(sum.function_count, 1);
  assert_int_equal(sum.functions[0].counters[0], 100 * (3 + NOISE));
  assert_int_equal(probe->total, 100 * (3 + NOISE));
  assert_int_equal(probe->tuple_count, FS_PROBE_TUPLES);
  assert_int_equal(probe->tuples[0].values[0].number, 5);
  assert_int_equal(probe->tuples[0].count, 300);
  fs_profile_free(&sum);
}

static void versions_stay_apart_and_counts_saturate(void **state) {
  (void)state;
  struct fs_profile sum = {0};
  add_run(&sum, 2, UINT64_MAX - 10 - NOISE, 100);
  add_run(&sum, 1, 10, 100);
  add_run(&sum, 2, 1000, 100);
  assert_int_equal(sum.function_count, 2);
  assert_int_equal(sum.functions[0].counters[0], 10 + NOISE);
  assert_int_equal(sum.functions[1].counters[0], UINT64_MAX);
  assert_int_equal(sum.functions[1].probes[0].tuples[0].count, UINT64_MAX);
  fs_profile_free(&sum);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_sample_is_written_back_unchanged),
      cmocka_unit_test(every_cut_and_flipped_bit_is_refused),
      cmocka_unit_test(damage_under_a_good_checksum_is_survived),
      cmocka_unit_test(damage_to_a_recording_is_survived),
      cmocka_unit_test(a_frequent_value_outlasts_noise),
      cmocka_unit_test(versions_stay_apart_and_counts_saturate),
  };
  return cmocka_run_group_tests(tests, load_sample, NULL);
}
