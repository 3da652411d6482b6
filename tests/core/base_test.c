/* The arena and the containers, against plain arrays. */
#include "tests/core/check.h"

#include <string.h>

TEST(allocations_are_zeroed_aligned_and_apart) {
  struct fs_arena arena = {0};
  for (uint64_t seed = 0; seed < 4; seed++) { /* the later rounds get dirty memory back */
    unsigned char *blocks[200];
    size_t sizes[COUNT(blocks)];
    uint64_t dice = seed;
    for (size_t i = 0; i < COUNT(blocks); i++) {
      sizes[i] = !i && seed % 2 ? 300000 : draw(&dice, 1U << draw(&dice, 19));
      blocks[i] = fs_alloc(&arena, sizes[i]);
      assert_int_equal((uintptr_t)blocks[i] % 8, 0);
      for (size_t j = 0; j < sizes[i]; j++)
        if (blocks[i][j])
          fail_msg("block %zu is not zeroed", i);
      memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < COUNT(blocks); i++)
      for (size_t j = 0; j < sizes[i]; j++)
        if (blocks[i][j] != i + 1)
          fail_msg("block %zu was overwritten", i);
    fs_arena_free(&arena);
  }
}

TEST(a_vector_keeps_its_items_and_may_push_its_own) {
  struct fs_arena arena = {0};
  for (uint32_t room = 0; room < 4; room++) {
    fs_ids ids = {0};
    fs_reserve(&arena, ids, room);
    fs_push(&arena, ids, 0);
    for (fs_id i = 1; i < 100000; i++)
      fs_push(&arena, ids, ids.at[i - 1] + 1);
    fs_id next = 0;
    fs_each (id, ids)
      assert_int_equal(*id, next++);
    assert_int_equal(fs_pop(ids), 99999);
    assert_true(fs_contains(ids, 99998) && !fs_contains(ids, 99999));
  }
  fs_arena_free(&arena);
}

TEST(a_map_agrees_with_an_array) {
  struct fs_arena arena = {0};
  struct fs_map map = {0};
  fs_id truth[5000];
  uint64_t seed = 1;
  memset(truth, 0xff, sizeof truth);
  for (int step = 0; step < 30000; step++) {
    uint32_t index = draw(&seed, COUNT(truth));
    uint64_t key = fs_pair(index / 70, index % 70); /* key 0 and value 0 among them */
    assert_int_equal(fs_map_get(&map, key), truth[index]);
    if (draw(&seed, 2))
      fs_map_put(&arena, &map, key, truth[index] = draw(&seed, 4));
  }
  fs_arena_free(&arena);
}

TEST(a_table_numbers_keys_in_order_of_first_sight) {
  struct fs_arena arena = {0};
  struct fs_table table = {0};
  char zeros[40] = {0};
  for (int round = 0; round < 2; round++)
    for (size_t length = 0; length < sizeof zeros; length++) {
      assert_int_equal(fs_find_key(&table, zeros, length), round ? length : FS_NONE);
      assert_int_equal(fs_intern(&arena, &table, zeros, length), length);
    }
  zeros[0] = 1; /* the table has its own copies */
  assert_int_equal(fs_find_key(&table, zeros + 1, 20), 20);
  assert_int_equal(fs_find_key(&table, zeros, 20), FS_NONE);
  fs_arena_free(&arena);
}

TEST(a_ranking_breaks_ties_by_id) {
  struct fs_ranked items[] = {{1, 7}, {2, 9}, {1, 3}, {-1, 0}};
  fs_sort_items(items, COUNT(items), sizeof *items, fs_by_rank);
  const fs_id expected[] = {9, 3, 7, 0};
  for (size_t i = 0; i < COUNT(items); i++)
    assert_int_equal(items[i].id, expected[i]);
}

TEST(formatted_text_has_no_limit) {
  struct fs_arena arena = {0};
  assert_string_equal(fs_format(&arena, "%s=%d", "k", -4), "k=-4");
  assert_int_equal(strlen(fs_format(&arena, "%100000s", "")), 100000);
  fs_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(allocations_are_zeroed_aligned_and_apart),
      cmocka_unit_test(a_vector_keeps_its_items_and_may_push_its_own),
      cmocka_unit_test(a_map_agrees_with_an_array),
      cmocka_unit_test(a_table_numbers_keys_in_order_of_first_sight),
      cmocka_unit_test(a_ranking_breaks_ties_by_id),
      cmocka_unit_test(formatted_text_has_no_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
