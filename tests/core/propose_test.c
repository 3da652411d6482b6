/* Which bindings become candidates, given an estimator that follows a script. */
#include "lto/core/heat.h"
#include "lto/core/propose.h"
#include "lto/core/tuning.h"
#include "tests/core/check.h"

enum { UNITS = 4, SLOTS = 2, BYTES = 1000 };

/* By unit; unit 0 is main. A function passes all that it knows to its callees. */
static struct script {
  double saved_cycles[SLOTS];
  int64_t spared_bytes[SLOTS];
  double calls[UNITS];
  fs_id step; /* added to what it passes */
} scripts[UNITS];

static int64_t estimate(void *context, struct fs_spec *spec) {
  struct fs_graph *graph = context;
  const struct script *script = &scripts[spec->unit];
  fs_binding passed = {0};
  fs_sites sites = {0};
  spec->bytes = BYTES;
  spec->crowding_cycles = 0.1;
  fs_each (fact, spec->binding) {
    spec->saved_cycles += script->saved_cycles[fact->slot];
    spec->bytes -= script->spared_bytes[fact->slot];
    fs_push(graph->arena, passed, {fact->slot, fact->value + script->step});
  }
  for (fs_id callee = 0; callee < UNITS; callee++)
    if (script->calls[callee] > 0)
      fs_push(graph->arena, sites, {fs_request(graph, callee, passed), script->calls[callee]});
  fs_set_sites(graph, spec, sites, (fs_sites){0});
  return 1;
}

static struct fs_graph *begin(void) {
  struct fs_graph *graph = new_graph();
  add_main(graph);
  for (fs_id unit = 1; unit < UNITS; unit++) {
    scripts[unit] = (struct script){.step = 0};
    add_function(graph, BYTES, false);
  }
  return graph;
}

static void propose(struct fs_graph *graph, int64_t fuel) {
  for (fs_id caller = 1; caller < UNITS; caller++)
    for (fs_id callee = 1; callee < UNITS; callee++)
      if (scripts[caller].calls[callee] > 0)
        add_call(graph, caller, callee, (fs_binding){0}, scripts[caller].calls[callee]);
  fs_spread_heat(graph);
  fs_propose(
      &(struct fs_proposer){.graph = graph, .estimate = estimate, .context = graph, .fuel = fuel});
}

static bool is_candidate(struct fs_graph *graph, fs_id unit, fs_binding binding) {
  return fs_spec(graph, fs_request(graph, unit, binding))->candidate;
}

TEST(calls_that_differ_in_nothing_of_worth_share_a_candidate) {
  struct fs_graph *graph = begin();
  scripts[1].saved_cycles[0] = 100;
  add_call(graph, 0, 1, BINDING({0, 5}, {1, 1}), 1);
  add_call(graph, 0, 1, BINDING({0, 5}, {1, 2}), 1);
  propose(graph, INT32_MAX);
  assert_int_equal(graph->units.at[1]->candidates.count, 1);
  assert_true(is_candidate(graph, 1, BINDING({0, 5})));
  free_graph(graph);
}

TEST(what_two_bindings_have_in_common_is_a_candidate_too) {
  struct fs_graph *graph = begin();
  scripts[1].saved_cycles[0] = scripts[1].saved_cycles[1] = 100;
  add_call(graph, 0, 1, BINDING({0, 5}, {1, 1}), 1);
  add_call(graph, 0, 1, BINDING({0, 5}, {1, 2}), 1);
  propose(graph, INT32_MAX);
  assert_int_equal(graph->units.at[1]->candidates.count, 3);
  assert_true(is_candidate(graph, 1, BINDING({0, 5})));
  free_graph(graph);
}

TEST(a_binding_that_gains_nothing_is_refused) {
  struct fs_graph *graph = begin();
  fs_id request = add_call(graph, 0, 1, BINDING({0, 5}), 1);
  propose(graph, INT32_MAX);
  assert_int_equal(fs_spec(graph, request)->refusal, FS_REASON_NO_GAIN);
  free_graph(graph);
}

/* 1 and 2 call each other, and only 3, which 1 calls, gains. */
TEST(a_recursion_promises_the_same_wherever_it_is_entered) {
  double promises[2];
  for (fs_id entry = 1; entry <= 2; entry++) {
    struct fs_graph *graph = begin();
    scripts[1].calls[2] = scripts[2].calls[1] = 0.5;
    scripts[1].calls[3] = 1;
    scripts[3].saved_cycles[0] = 300;
    add_call(graph, 0, entry, BINDING({0, 5}), 1);
    propose(graph, INT32_MAX);
    for (fs_id unit = 1; unit < UNITS; unit++)
      assert_true(is_candidate(graph, unit, BINDING({0, 5})));
    promises[entry - 1] = fs_spec(graph, fs_request(graph, 2, BINDING({0, 5})))->promise;
    free_graph(graph);
  }
  assert_near(promises[0], 200, 0.01);
  assert_near(promises[1], 200, 0.01);
}

TEST(a_caller_keeps_the_facts_that_shrink_its_callee) {
  struct fs_graph *graph = begin();
  scripts[1].calls[2] = 1;
  scripts[2].spared_bytes[0] = 600;
  graph->units.at[1]->shrink_only = graph->units.at[2]->shrink_only = true;
  add_call(graph, 0, 1, BINDING({0, 5}, {1, 1}), 1);
  propose(graph, INT32_MAX);
  assert_true(is_candidate(graph, 1, BINDING({0, 5})));
  assert_true(is_candidate(graph, 2, BINDING({0, 5})));
  free_graph(graph);
}

TEST(an_endless_recursion_stops_at_the_limit) {
  struct fs_graph *graph = begin();
  scripts[1] = (struct script){.saved_cycles = {100}, .calls[1] = 1, .step = 1};
  add_call(graph, 0, 1, BINDING({0, 0}), 1);
  propose(graph, INT32_MAX);
  assert_int_equal(graph->units.at[1]->candidates.count, FS_MOST_RECURSION);
  assert_true(graph->limits_reached[FS_LIMIT_DEPTH]);
  free_graph(graph);
}

TEST(past_a_limit_the_hottest_bindings_are_kept) {
  const fs_id calls = 3 * FS_MOST_CANDIDATES;
  for (int starved = 0; starved < 2; starved++) {
    struct fs_graph *graph = begin();
    fs_id kept = starved ? 10 : FS_MOST_CANDIDATES;
    scripts[1].saved_cycles[0] = 100;
    for (fs_id value = 0; value < calls; value++)
      add_call(graph, 0, 1, BINDING({0, value}), 1 + value);
    propose(graph, starved ? kept : INT32_MAX);
    for (fs_id value = 0; value < calls; value++)
      assert_int_equal(is_candidate(graph, 1, BINDING({0, value})), value >= calls - kept);
    assert_true(graph->limits_reached[starved ? FS_LIMIT_ANALYSIS_FUEL : FS_LIMIT_CANDIDATES]);
    free_graph(graph);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(calls_that_differ_in_nothing_of_worth_share_a_candidate),
      cmocka_unit_test(what_two_bindings_have_in_common_is_a_candidate_too),
      cmocka_unit_test(a_binding_that_gains_nothing_is_refused),
      cmocka_unit_test(a_recursion_promises_the_same_wherever_it_is_entered),
      cmocka_unit_test(a_caller_keeps_the_facts_that_shrink_its_callee),
      cmocka_unit_test(an_endless_recursion_stops_at_the_limit),
      cmocka_unit_test(past_a_limit_the_hottest_bindings_are_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
