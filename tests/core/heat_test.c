/* Heat, and the order of the call graph that it flows down. */
#include "lto/core/heat.h"
#include "lto/core/tuning.h"
#include "tests/core/check.h"

static const fs_binding generic;

static struct fs_graph *with_functions(fs_id count) {
  struct fs_graph *graph = new_graph();
  add_main(graph);
  while (graph->units.count < count)
    add_function(graph, 100, false);
  return graph;
}

static double heat_of(const struct fs_graph *graph, fs_id unit) {
  return graph->units.at[unit]->heat;
}

TEST(heat_multiplies_down_a_path_and_adds_over_paths) {
  struct fs_graph *graph = with_functions(5);
  add_call(graph, 0, 3, generic, 10);
  add_call(graph, 0, 2, generic, 0.25);
  fs_id often = add_call(graph, 3, 1, BINDING({0, 1}), 8),
        seldom = add_call(graph, 2, 1, BINDING({0, 2}), 0.5);
  fs_spread_heat(graph);
  assert_near(fs_spec(graph, often)->heat, 80, 0);
  assert_near(fs_spec(graph, seldom)->heat, 0.125, 0);
  assert_near(heat_of(graph, 1), 80.125, 0);
  assert_near(heat_of(graph, 4), 0, 0);
  free_graph(graph);
}

TEST(recursion_converges) {
  struct fs_graph *graph = with_functions(4);
  add_call(graph, 0, 1, generic, 1);
  add_call(graph, 1, 1, generic, 50);
  add_call(graph, 0, 2, generic, 1);
  add_call(graph, 2, 3, generic, 0.5);
  add_call(graph, 3, 2, generic, 0.5);
  fs_spread_heat(graph);
  assert_near(heat_of(graph, 1), 1 / (1 - FS_RECURSION_SHARE), 0.02);
  assert_near(heat_of(graph, 2), 4.0 / 3, 1e-6);
  assert_near(heat_of(graph, 3), 2.0 / 3, 1e-6);
  free_graph(graph);
}

TEST(indirect_calls_carry_heat_and_a_count_replaces_it) {
  struct fs_graph *graph = with_functions(4);
  fs_push(graph->arena, graph->units.at[0]->indirect, {graph->units.at[1]->original, 6});
  add_call(graph, 1, 2, generic, 100);
  add_call(graph, 2, 3, generic, 2);
  graph->units.at[2]->counted = true;
  graph->units.at[2]->heat = 7;
  fs_spread_heat(graph);
  assert_near(heat_of(graph, 1), 6, 0);
  assert_near(heat_of(graph, 2), 7, 0);
  assert_near(heat_of(graph, 3), 14, 0);
  free_graph(graph);
}

TEST(a_very_deep_chain_of_loops_stays_finite) {
  const fs_id depth = 300000;
  struct fs_graph *graph = with_functions(depth);
  for (fs_id unit = 1; unit < depth; unit++)
    add_call(graph, unit - 1, unit, generic, 32);
  fs_spread_heat(graph);
  assert_near(heat_of(graph, depth - 1), FS_MOST_HEAT, 0);
  free_graph(graph);
}

TEST(cycles_and_order_agree_with_the_transitive_closure) {
  enum { UNITS = 12 };
  for (uint64_t round = 0, seed = 0; round < 500; round++) {
    struct fs_graph *graph = with_functions(UNITS);
    uint32_t reaches[UNITS], position[UNITS] = {0};
    for (fs_id unit = 0; unit < UNITS; unit++)
      reaches[unit] = 1U << unit;
    for (uint32_t calls = draw(&seed, 2 * UNITS); calls--;) {
      fs_id caller = draw(&seed, UNITS), callee = draw(&seed, UNITS);
      add_call(graph, caller, callee, generic, 1);
      reaches[caller] |= 1U << callee;
    }
    for (fs_id via = 0; via < UNITS; via++)
      for (fs_id unit = 0; unit < UNITS; unit++)
        reaches[unit] |= reaches[unit] >> via & 1 ? reaches[via] : 0;
    fs_ids order = fs_order_units(graph);
    for (uint32_t i = 0; i < order.count; i++)
      position[order.at[i]] = i;
    for (fs_id a = 0; a < UNITS; a++)
      for (fs_id b = 0; b < UNITS; b++) {
        bool down = reaches[a] >> b & 1, up = reaches[b] >> a & 1;
        assert_int_equal(graph->units.at[a]->cycle == graph->units.at[b]->cycle, down && up);
        assert_true(!down || up || position[a] < position[b]);
      }
    free_graph(graph);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(heat_multiplies_down_a_path_and_adds_over_paths),
      cmocka_unit_test(recursion_converges),
      cmocka_unit_test(indirect_calls_carry_heat_and_a_count_replaces_it),
      cmocka_unit_test(a_very_deep_chain_of_loops_stays_finite),
      cmocka_unit_test(cycles_and_order_agree_with_the_transitive_closure),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
