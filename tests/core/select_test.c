/* Plans whose right answer can be worked out on paper. */
#include "lto/core/heat.h"
#include "lto/core/tuning.h"
#include "tests/core/scenario.h"

static struct fs_graph *with_main(void) {
  struct fs_graph *graph = new_graph();
  add_main(graph);
  return graph;
}

static const fs_binding generic;

TEST(a_clone_must_earn_the_least_gain) {
  struct fs_graph *graph = with_main();
  fs_id earns = add_leaf(graph, 100, 101);
  add_leaf(graph, 100, 99);
  fs_spread_heat(graph);
  assert_selects(graph, 1000, 100, earns);
  free_graph(graph);
}

TEST(one_large_clone_can_beat_a_denser_small_one) {
  struct fs_graph *graph = with_main();
  add_leaf(graph, 10, 1000);
  fs_id large = add_leaf(graph, 1000, 50000);
  fs_spread_heat(graph);
  assert_selects(graph, 1000, 1000, large);
  free_graph(graph);
}

TEST(a_caller_that_only_passes_a_constant_on_comes_with_its_callee) {
  struct fs_graph *graph = with_main();
  fs_id wrapper = add_leaf(graph, 50, 0), kernel = add_function(graph, 300, true);
  add_call(graph, fs_spec(graph, wrapper)->unit, kernel, generic, 100);
  fs_id fast = add_candidate(graph, fs_request(graph, kernel, BINDING({0, 7})), 200, 10);
  add_passing(graph, wrapper, fast, 100);
  fs_spread_heat(graph);
  assert_selects(graph, 250, 250, wrapper, fast);
  assert_selects(graph, 249, 0);
  free_graph(graph);
}

TEST(a_recursion_is_unrolled_as_far_as_the_budget_goes) {
  struct fs_graph *graph = with_main();
  fs_id function = add_function(graph, 100, true), levels[4];
  add_call(graph, function, function, generic, 0.5);
  for (fs_id i = 0; i < COUNT(levels); i++) {
    levels[i] = add_candidate(graph, fs_request(graph, function, BINDING({0, i})), 100, 500);
    if (i)
      add_passing(graph, levels[i - 1], levels[i], 0.5);
  }
  add_call(graph, 0, function, BINDING({0, 0}), 1);
  fs_spread_heat(graph);
  assert_selects(graph, 250, 200, levels[0], levels[1]);
  assert_selects(graph, 1000, 300, levels[0], levels[1], levels[2]); /* the next saves 62.5 */
  free_graph(graph);
}

/* main -> wrapper -> worker, with two modes. Only the worker shrinks, and no time is saved. */
TEST(clones_that_let_originals_die_need_no_budget) {
  for (int pinned = 0; pinned < 2; pinned++) {
    struct fs_graph *graph = with_main();
    fs_id wrapper = add_function(graph, 50, pinned), worker = add_function(graph, 1000, false),
          clones[4];
    add_call(graph, wrapper, worker, generic, 1);
    for (fs_id mode = 0; mode < 2; mode++) {
      clones[mode] =
          add_candidate(graph, add_call(graph, 0, wrapper, BINDING({0, mode}), 1), 50, 0);
      clones[2 + mode] =
          add_candidate(graph, fs_request(graph, worker, BINDING({0, mode})), 300, 0);
      add_passing(graph, clones[mode], clones[2 + mode], 1);
    }
    fs_spread_heat(graph);
    if (pinned)
      assert_selects(graph, 0, 0);
    else
      assert_selects(graph, 0, -350, clones[0], clones[1], clones[2], clones[3]);
    free_graph(graph);
  }
}

TEST(an_original_that_was_dead_already_earns_no_credit) {
  struct fs_graph *graph = with_main();
  fs_id dead = add_function(graph, 1000, false), callee = add_function(graph, 1000, false);
  add_call(graph, dead, callee, generic, 1);
  add_candidate(graph, add_call(graph, 0, callee, BINDING({0, 1}), 1), 10, 0);
  fs_spread_heat(graph);
  assert_selects(graph, 0, 0);
  free_graph(graph);
}

TEST(a_callee_that_every_version_calls_joins_no_group) {
  struct fs_graph *graph = with_main();
  fs_id caller = add_function(graph, 100, false), always = add_function(graph, 100, false),
        sometimes = add_function(graph, 100, false);
  fs_id clone = add_candidate(graph, add_call(graph, 0, caller, BINDING({0, 1}), 1), 90, 0);
  add_passing(graph, clone, add_call(graph, caller, always, generic, 1), 1);
  add_call(graph, caller, sometimes, generic, 1);
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  assert_int_equal(plan.group_of[always], FS_NONE);
  assert_int_equal(plan.group_of[sometimes], plan.group_of[caller]);
  fs_plan_free(&plan);
  assert_selects(graph, 0, -110, clone);
  free_graph(graph);
}

TEST(what_the_user_asked_for_is_served_first) {
  struct fs_graph *graph = with_main();
  fs_id hot = add_leaf(graph, 100, 1e9), asked = add_leaf(graph, 100, 0);
  fs_spec(graph, asked)->always = true;
  fs_spread_heat(graph);
  assert_selects(graph, 150, 100, asked);
  assert_selects(graph, 200, 200, asked, hot);
  free_graph(graph);
}

TEST(each_clone_left_out_has_its_reason) {
  struct fs_graph *graph = with_main();
  fs_id taken = add_leaf(graph, 100, 1e6), large = add_leaf(graph, 5000, 1e6),
        weak = add_leaf(graph, 100, 10), small = add_leaf(graph, 100, 1e6);
  fs_unit_of(graph, small)->shrink_only = true;
  fs_spread_heat(graph);
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  fs_select(&plan, terms_for(1000));
  const struct fs_verdict *verdicts = fs_explain(&plan, terms_for(1000));
  assert_int_equal(verdicts[taken].reason, FS_REASON_ALLOWED);
  assert_int_equal(verdicts[large].reason, FS_REASON_BUDGET);
  assert_int_equal(verdicts[large].bytes, 5000);
  assert_int_equal(verdicts[weak].reason, FS_REASON_MIN_GAIN);
  assert_int_equal(verdicts[small].reason, FS_REASON_OPTSIZE);
  fs_plan_free(&plan);
  free_graph(graph);
}

TEST(short_of_fuel_it_takes_the_best_and_says_so) {
  struct fs_graph *graph = with_main();
  fs_id best = FS_NONE;
  for (int i = 1; i <= 1000; i++)
    best = add_leaf(graph, 100, 1000.0 * i);
  fs_spread_heat(graph);
  struct fs_terms terms = terms_for(INT32_MAX);
  for (int starved = 0; starved < 2; starved++, terms.fuel = 1000) {
    struct fs_plan plan;
    fs_plan_init(&plan, graph);
    assert_int_equal(fs_select(&plan, terms).count < 1000, starved);
    assert_true(plan.chosen[best]);
    assert_int_equal(graph->limits_reached[FS_LIMIT_SELECT_FUEL], starved);
    fs_plan_free(&plan);
  }
  free_graph(graph);
}

TEST(the_curve_rises_through_the_plan) {
  struct fs_graph *graph = with_main();
  for (int i = 1; i <= 16; i++)
    add_leaf(graph, 100, 1000.0 * i);
  fs_spread_heat(graph);
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  fs_select(&plan, terms_for(800));
  fs_curve curve = fs_trace_curve(&plan, terms_for(800));
  assert_int_equal(curve.count, 2 * FS_CURVE_POINTS + 1);
  assert_int_equal(curve.at[FS_CURVE_POINTS].bytes, 800);
  fs_each (point, curve) {
    double clones = (double)point->bytes / 100;
    assert_near(point->saved_cycles, 1000 * clones * (33 - clones) / 2, 1e-9);
  }
  fs_plan_free(&plan);
  free_graph(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_clone_must_earn_the_least_gain),
      cmocka_unit_test(one_large_clone_can_beat_a_denser_small_one),
      cmocka_unit_test(a_caller_that_only_passes_a_constant_on_comes_with_its_callee),
      cmocka_unit_test(a_recursion_is_unrolled_as_far_as_the_budget_goes),
      cmocka_unit_test(clones_that_let_originals_die_need_no_budget),
      cmocka_unit_test(an_original_that_was_dead_already_earns_no_credit),
      cmocka_unit_test(a_callee_that_every_version_calls_joins_no_group),
      cmocka_unit_test(what_the_user_asked_for_is_served_first),
      cmocka_unit_test(each_clone_left_out_has_its_reason),
      cmocka_unit_test(short_of_fuel_it_takes_the_best_and_says_so),
      cmocka_unit_test(the_curve_rises_through_the_plan),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
