/* The value sets, on rules written out and against a naive solver. */
#include "lto/core/tuning.h"
#include "lto/core/value_sets.h"
#include "tests/core/check.h"

static struct fs_sets sets;

static int clear_sets(__attribute__((unused)) void **state) {
  fs_arena_free(&sets.arena);
  sets = (struct fs_sets){0};
  return 0;
}

static void add_number(fs_id node, int64_t number, fs_id origin) {
  fs_sets_add(&sets, node, (struct fs_item){number, FS_NONE, origin, 4, 0});
}

static fs_id literal(int64_t number) {
  fs_id node = fs_sets_node(&sets);
  add_number(node, number, FS_NONE);
  return node;
}

static fs_id address_of(struct fs_object object) {
  fs_id node = fs_sets_node(&sets);
  fs_sets_add(&sets, node, (struct fs_item){0, fs_sets_object(&sets, object), FS_NONE, 8, 0});
  return node;
}

static fs_id apply(enum fs_operation operation, fs_id input, fs_id other, int64_t offset,
                   int64_t bytes) {
  fs_id result = fs_sets_node(&sets);
  fs_sets_rule(&sets, (struct fs_rule){operation, result, input, other, offset, .bytes = bytes});
  return result;
}

static fs_id load(fs_id address, int64_t offset) {
  return apply(FS_LOAD, address, FS_NONE, offset, 4);
}

static void store(fs_id address, int64_t offset, fs_id value) {
  fs_sets_rule(&sets, (struct fs_rule){FS_STORE, value, address, FS_NONE, .offset = offset});
}

static bool holds(fs_id node, int64_t number) {
  fs_each (item, sets.nodes.at[node].items)
    if (fs_sets_item(&sets, *item).number == number)
      return true;
  return false;
}

#define assert_holds(node, ...)                                                                    \
  do {                                                                                             \
    int64_t expected_[] = {__VA_ARGS__};                                                           \
    assert_int_equal(sets.nodes.at[node].items.count, COUNT(expected_));                           \
    for (size_t i_ = 0; i_ < COUNT(expected_); i_++)                                               \
      assert_true(holds(node, expected_[i_]));                                                     \
  } while (0)

TEST(arithmetic_wraps_at_the_width) {
  fs_id sum = apply(FS_ADD, literal(INT32_MAX), literal(1), 0, 4);
  fs_id difference = apply(FS_SUBTRACT, literal(3), literal(10), 0, 4);
  fs_id narrow = apply(FS_RESIZE, literal(0x1ff), FS_NONE, 0, 1);
  fs_id wide = apply(FS_ZERO_EXTEND, narrow, FS_NONE, 0, 8);
  fs_id quotient = apply(FS_DIVIDE, literal(7), literal(0), 0, 4);
  fs_sets_solve(&sets);
  assert_holds(sum, INT32_MIN);
  assert_holds(difference, -7);
  assert_holds(narrow, -1);
  assert_holds(wide, 255);
  assert_holds(quotient, 0);
}

TEST(operands_set_together_do_not_mix) {
  fs_id width = fs_sets_node(&sets), height = fs_sets_node(&sets);
  add_number(width, 2, 0);
  add_number(height, 3, 0);
  add_number(width, 5, 1);
  add_number(height, 7, 1);
  fs_id area = apply(FS_MULTIPLY, width, height, 0, 4);
  fs_sets_solve(&sets);
  assert_holds(area, 6, 35);
}

TEST(a_counter_varies_and_the_flag_spreads) {
  fs_id counter = literal(0);
  fs_sets_copy(&sets, counter, apply(FS_ADD, counter, literal(1), 0, 4));
  fs_id doubled = apply(FS_SHIFT_LEFT, counter, literal(1), 0, 4), steady = literal(1);
  fs_sets_solve(&sets);
  assert_int_equal(sets.nodes.at[doubled].flags, FS_VARIES);
  assert_int_equal(sets.nodes.at[steady].flags, 0);
}

TEST(a_set_stops_growing_at_its_limit) {
  fs_id all = fs_sets_node(&sets), copy = fs_sets_node(&sets);
  fs_sets_copy(&sets, copy, all);
  for (int i = 0; i < 1000; i++)
    fs_sets_copy(&sets, all, literal(i));
  fs_sets_solve(&sets);
  assert_int_equal(sets.nodes.at[all].items.count, FS_MOST_SET_ITEMS);
  assert_int_equal(sets.nodes.at[copy].flags, FS_VARIES);
}

TEST(fields_stay_apart_through_a_copy_of_memory) {
  fs_id from = address_of((struct fs_object){.bytes = 16}),
        to = address_of((struct fs_object){.bytes = 32});
  fs_id first = load(to, 16), second = load(to, 20), uncopied = load(to, 24),
        other_width = apply(FS_LOAD, to, FS_NONE, 16, 8);
  fs_sets_rule(&sets, (struct fs_rule){FS_COPY_MEMORY, FS_NONE,
                                       apply(FS_OFFSET, to, FS_NONE, 16, 0), from, .bytes = 8});
  for (int field = 0; field < 3; field++)
    store(from, 4 * field, literal(10 + field));
  fs_sets_solve(&sets);
  assert_holds(first, 10);
  assert_holds(second, 11);
  assert_int_equal(sets.nodes.at[uncopied].items.count + sets.nodes.at[other_width].items.count, 0);
}

TEST(a_variable_index_reads_one_column_of_a_table) {
  fs_id table = address_of((struct fs_object){.bytes = 24});
  for (int word = 0; word < 6; word++)
    store(table, 4 * word, literal(word));
  fs_id column = load(apply(FS_OFFSET, table, FS_NONE, 0, 8), 4);
  fs_sets_solve(&sets);
  assert_holds(column, 1, 3, 5);
}

TEST(a_field_is_found_by_its_type_behind_an_unknown_address) {
  fs_id field = fs_sets_field(&sets), unknown = fs_sets_node(&sets);
  fs_sets_flag(&sets, unknown, FS_FROM_OUTSIDE);
  fs_sets_rule(&sets, (struct fs_rule){FS_STORE, literal(9),
                                       address_of((struct fs_object){.bytes = 8}), .other = field});
  fs_id found = apply(FS_LOAD, unknown, field, 0, 4);
  fs_id elsewhere = apply(FS_LOAD, address_of((struct fs_object){.bytes = 8}), field, 0, 4);
  fs_sets_solve(&sets);
  assert_holds(found, 9);
  assert_int_equal(sets.nodes.at[elsewhere].items.count, 0);
}

TEST(a_call_through_a_pointer_passes_arguments_and_results) {
  fs_id parameter = fs_sets_node(&sets), returned = fs_sets_node(&sets);
  fs_sets_copy(&sets, returned, apply(FS_ADD, parameter, literal(1), 0, 4));
  fs_id callee = address_of(
      (struct fs_object){.function = true, .first_parameter = parameter, .parameter_count = 1});
  fs_sets_copy(&sets, callee,
               address_of((struct fs_object){.function = true, .first_parameter = FS_NONE}));
  fs_id argument = literal(41), result = fs_sets_node(&sets);
  fs_sets_rule(&sets,
               (struct fs_rule){FS_CALL, result, callee, FS_NONE, .arguments = {&argument, 1, 1}});
  fs_sets_solve(&sets);
  assert_holds(result, 42);
  assert_int_equal(sets.nodes.at[result].flags, FS_FROM_OUTSIDE);
}

TEST(a_very_long_chain_needs_no_stack) {
  fs_id last = literal(3);
  for (int i = 0; i < 100000; i++) {
    fs_id cell = address_of((struct fs_object){.bytes = 4});
    store(cell, 0, last);
    last = load(cell, 0);
  }
  fs_sets_solve(&sets);
  assert_holds(last, 3);
}

/* Random copies, loads and stores among objects of one cell. A set is a bit for each object. */
TEST(the_sets_are_those_of_a_naive_solver) {
  enum { OBJECTS = 8, NODES = 24, RULES = 30 };
  for (uint64_t round = 0, seed = 0; round < 500; round++, clear_sets(NULL)) {
    uint32_t naive[NODES] = {0}, cells[OBJECTS] = {0};
    struct fs_rule rules[RULES];
    for (fs_id node = 0; node < NODES; node++) {
      naive[node] = node < OBJECTS ? 1U << node : 0;
      assert_int_equal(
          node < OBJECTS ? address_of((struct fs_object){.bytes = 8}) : fs_sets_node(&sets), node);
    }
    for (struct fs_rule *rule = rules; rule < rules + RULES; rule++) {
      *rule = (struct fs_rule){(enum fs_operation[]){FS_COPY, FS_LOAD, FS_STORE}[draw(&seed, 3)],
                               .other = FS_NONE, .bytes = 8};
      rule->result = draw(&seed, NODES);
      rule->input = draw(&seed, NODES);
      if (rule->operation == FS_COPY)
        fs_sets_copy(&sets, rule->result, rule->input);
      else
        fs_sets_rule(&sets, *rule);
    }
    fs_sets_solve(&sets);

    for (int step = 0; step < (NODES + OBJECTS) * OBJECTS * RULES; step++) {
      const struct fs_rule *rule = &rules[step % RULES];
      naive[rule->result] |= rule->operation == FS_COPY ? naive[rule->input] : 0;
      for (uint32_t rest = naive[rule->input]; rest; rest &= rest - 1) {
        uint32_t *cell = &cells[__builtin_ctz(rest)];
        naive[rule->result] |= rule->operation == FS_LOAD ? *cell : 0;
        *cell |= rule->operation == FS_STORE ? naive[rule->result] : 0;
      }
    }
    for (fs_id node = 0; node < NODES; node++) {
      uint32_t found = 0;
      fs_each (item, sets.nodes.at[node].items)
        found |= 1U << fs_sets_item(&sets, *item).object;
      assert_int_equal(found, naive[node]);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(arithmetic_wraps_at_the_width, clear_sets),
      cmocka_unit_test_teardown(operands_set_together_do_not_mix, clear_sets),
      cmocka_unit_test_teardown(a_counter_varies_and_the_flag_spreads, clear_sets),
      cmocka_unit_test_teardown(a_set_stops_growing_at_its_limit, clear_sets),
      cmocka_unit_test_teardown(fields_stay_apart_through_a_copy_of_memory, clear_sets),
      cmocka_unit_test_teardown(a_variable_index_reads_one_column_of_a_table, clear_sets),
      cmocka_unit_test_teardown(a_field_is_found_by_its_type_behind_an_unknown_address, clear_sets),
      cmocka_unit_test_teardown(a_call_through_a_pointer_passes_arguments_and_results, clear_sets),
      cmocka_unit_test_teardown(a_very_long_chain_needs_no_stack, clear_sets),
      cmocka_unit_test_teardown(the_sets_are_those_of_a_naive_solver, clear_sets),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
