/* From hints to likely tuples. */
#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "tests/core/check.h"

static struct fs_arena arena;

/* HINT(slot, confidence, {value, origin}, ...) */
#define HINT(slot, confidence, ...)                                                                \
  {slot,                                                                                           \
   confidence,                                                                                     \
   {(struct fs_sighting[]){__VA_ARGS__}, COUNT(((struct fs_sighting[]){__VA_ARGS__})), 0},         \
   FS_NONE}
#define combine(hints) fs_combine_hints(&arena, (fs_hints){hints, COUNT(hints), 0})

static double likelihood_of(fs_tuples tuples, fs_binding binding) {
  fs_each (tuple, tuples)
    if (tuple->binding.count == binding.count && fs_satisfies(tuple->binding, binding))
      return tuple->likelihood;
  return 0;
}

TEST(values_of_one_origin_stay_together) {
  struct fs_hint hints[] = {HINT(0, 1, {5, 100}, {8, 101}), HINT(1, 1, {20, 101}, {10, 100})};
  fs_tuples tuples = combine(hints);
  assert_int_equal(tuples.count, 2);
  assert_near(likelihood_of(tuples, BINDING({0, 5}, {1, 10})), 0.5, 0);
  assert_near(likelihood_of(tuples, BINDING({0, 8}, {1, 20})), 0.5, 0);
}

TEST(objects_of_one_constructor_do_not_go_together) {
  struct fs_hint hints[] = {HINT(0, 1, {5, 100}, {8, 101}), HINT(1, 1, {5, 100}, {8, 101})};
  hints[0].object = 1;
  hints[1].object = 2;
  assert_near(likelihood_of(combine(hints), BINDING({0, 5}, {1, 8})), 0.25, 0);
}

TEST(unrelated_slots_multiply) {
  struct fs_hint hints[] = {HINT(0, 1, {5, 100}, {8, 101}), HINT(1, 0.5, {10, 102}, {20, 103})};
  fs_tuples tuples = combine(hints);
  assert_int_equal(tuples.count, 4);
  assert_near(likelihood_of(tuples, BINDING({0, 5}, {1, 20})), 0.125, 0);
}

TEST(equal_tuples_add_up_and_come_first) {
  struct fs_hint hints[] = {HINT(3, 1, {5, 100}, {8, 101}, {8, 102}, {8, 103})};
  fs_tuples tuples = combine(hints);
  assert_int_equal(tuples.count, 2);
  assert_int_equal(tuples.at[0].binding.at[0].value, 8);
  assert_near(tuples.at[0].likelihood, 0.75, 0);
}

TEST(an_origin_that_leaves_a_slot_unset_gives_a_shorter_tuple) {
  struct fs_hint hints[] = {HINT(0, 1, {10, 100}), HINT(1, 1, {5, 100}, {8, 101})};
  fs_tuples tuples = combine(hints);
  assert_near(likelihood_of(tuples, BINDING({0, 10}, {1, 5})), 0.5, 0);
  assert_near(likelihood_of(tuples, BINDING({1, 8})), 0.5, 0);
}

TEST(any_hints_give_few_well_formed_tuples) {
  for (uint64_t round = 0, seed = 0; round < 500; round++) {
    fs_hints hints = {0};
    for (fs_id slot = 0, slots = 1 + draw(&seed, FS_MOST_GUARD_SLOTS); slot < slots; slot++) {
      struct fs_hint hint = {.slot = slot, .confidence = 1};
      for (uint32_t values = 1 + draw(&seed, 6); values--;)
        fs_push(&arena, hint.values, {10 * slot + draw(&seed, 10), draw(&seed, 20)});
      fs_push(&arena, hints, hint);
    }
    fs_tuples tuples = fs_combine_hints(&arena, hints);
    double total = 0, last = 1;
    assert_in_range(tuples.count, 1, FS_MOST_TUPLES);
    fs_each (tuple, tuples) {
      assert_true(tuple->likelihood > 0 && tuple->likelihood <= last + 1e-9);
      total += last = tuple->likelihood;
      for (uint32_t i = 0; i < tuple->binding.count; i++) {
        assert_int_equal(tuple->binding.at[i].value / 10, tuple->binding.at[i].slot);
        assert_true(!i || tuple->binding.at[i - 1].slot < tuple->binding.at[i].slot);
      }
    }
    assert_true(total <= 1 + 1e-9);
    fs_arena_free(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_of_one_origin_stay_together),
      cmocka_unit_test(objects_of_one_constructor_do_not_go_together),
      cmocka_unit_test(unrelated_slots_multiply),
      cmocka_unit_test(equal_tuples_add_up_and_come_first),
      cmocka_unit_test(an_origin_that_leaves_a_slot_unset_gives_a_shorter_tuple),
      cmocka_unit_test(any_hints_give_few_well_formed_tuples),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
