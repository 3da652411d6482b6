/* Known faults of LLVM's own specializer, which this one must not have. Those that need IR are in
 * tests/ir/faults. */
#include "lto/core/heat.h"
#include "tests/core/oracle.h"
#include "tests/core/scenario.h"
#include "tests/core/world.h"

TEST(a_best_candidate_that_does_not_fit_does_not_block_the_next_best) {
  struct fs_graph *graph = new_graph();
  add_main(graph);
  fs_id best = add_leaf(graph, 1000, 1e9), next = add_leaf(graph, 300, 1e6),
        last = add_leaf(graph, 200, 1e3);
  fs_spread_heat(graph);
  assert_selects(graph, 999, 500, next, last);
  assert_selects(graph, 1200, 1200, best, last);
  free_graph(graph);
}

TEST(candidates_that_are_analysed_but_not_made_are_not_charged_for) {
  struct fs_graph *graph = new_graph();
  add_main(graph);
  fs_id function = add_function(graph, 500, true), made = FS_NONE;
  for (fs_id value = 0; value < 40; value++) {
    made = add_candidate(graph, add_call(graph, 0, function, BINDING({0, value}), 1), 400,
                         value < 39 ? 1000 : 1e6);
    fs_spec(graph, made)->measured = true;
  }
  fs_spread_heat(graph);
  assert_selects(graph, 400, 400, made);
  free_graph(graph);
}

static void shuffle(fs_id *ids, uint32_t count, uint64_t *seed) {
  for (uint32_t i = 0; i < count; i++) {
    uint32_t other = draw(seed, i + 1);
    ids[i] = ids[other];
    ids[other] = i;
  }
}

/* The same program, with its units, specs and candidates all numbered in another order. */
static struct fs_graph *reorder(const struct fs_graph *old, uint64_t seed) {
  struct fs_graph *graph = new_graph();
  fs_id *units = fs_new(graph->arena, fs_id, old->units.count),
        *order = fs_new(graph->arena, fs_id, old->specs.count),
        *ids = fs_new(graph->arena, fs_id, old->specs.count);
  shuffle(units, old->units.count, &seed);
  shuffle(order, old->specs.count, &seed);
  for (fs_id unit = 0; unit < old->units.count; unit++)
    fs_add_unit(graph);
  for (fs_id i = 0; i < old->specs.count; i++) {
    const struct fs_spec *spec = fs_spec(old, order[i]);
    ids[spec->id] = fs_request(graph, units[spec->unit], spec->binding);
    graph->units.at[units[spec->unit]]->pinned = old->units.at[spec->unit]->pinned;
    if (spec->candidate)
      fs_push(graph->arena, graph->units.at[units[spec->unit]]->candidates, ids[spec->id]);
  }
  fs_each (each, old->specs) {
    struct fs_spec *spec = fs_spec(graph, ids[(*each)->id]);
    *spec = **each;
    spec->id = ids[spec->id];
    spec->unit = units[spec->unit];
    spec->sites = spec->changes = (fs_sites){0};
    fs_each (site, (*each)->sites)
      fs_push(graph->arena, spec->sites, {ids[site->request], site->frequency});
    fs_each (site, (*each)->changes)
      fs_push(graph->arena, spec->changes, {ids[site->request], site->frequency});
    fs_merge_sites(&spec->sites);
    fs_merge_sites(&spec->changes);
  }
  return graph;
}

static struct fs_price price_of_selection(struct fs_graph *graph, int64_t budget_bytes) {
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  fs_select(&plan, terms_for(budget_bytes));
  fs_plan_free(&plan);
  return plan.price;
}

TEST(the_result_does_not_depend_on_the_order_of_analysis) {
  for (uint64_t seed = 0; seed < 600; seed++) {
    struct world *world = new_world(seed % FAMILY_COUNT, seed);
    struct fs_graph *reordered = reorder(world->graph, seed);
    int64_t budget_bytes = draw(&world->seed, 3000);
    struct fs_price a = price_of_selection(world->graph, budget_bytes),
                    b = price_of_selection(reordered, budget_bytes);
    assert_int_equal(a.clones, b.clones);
    assert_int_equal(a.bytes, b.bytes);
    assert_near(a.saved_cycles, b.saved_cycles, 1e-3);
    free_graph(reordered);
    free_graph(world->graph);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_best_candidate_that_does_not_fit_does_not_block_the_next_best),
      cmocka_unit_test(candidates_that_are_analysed_but_not_made_are_not_charged_for),
      cmocka_unit_test(the_result_does_not_depend_on_the_order_of_analysis),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
