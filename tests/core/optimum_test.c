/* The selector against exhaustive search. It prints the table of docs/selector.md.
 * usage: core_optimum_test [GRAPHS_PER_FAMILY [MOST_CANDIDATES]] */
#include "lto/core/select.h"
#include "tests/core/check.h"
#include "tests/core/oracle.h"
#include "tests/core/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LEAST_CANDIDATES = 8, AMPLE_FUEL = 3000000 };
static uint32_t graphs_per_family = 100, most_candidates = 13;

/* The plan stops its sweeps over a recursion a little short of the limit. */
static const double price_tolerance = 0.01;

struct gaps {
  uint32_t runs, optimal;
  double sum, worst;
};

static double worth_of(struct outcome outcome, struct fs_terms terms) {
  return outcome.saved_cycles - terms.min_gain * (double)outcome.bytes;
}

/* What the selector's plan really costs, which must be what it says and what it may. */
static struct outcome select_and_check(struct fs_graph *graph, struct fs_terms terms) {
  struct fs_plan plan;
  fs_plan_init(&plan, graph);
  fs_ids clones = fs_select(&plan, terms);
  struct outcome outcome = oracle_price(graph, plan.chosen);
  assert_true(outcome.all_called);
  assert_int_equal(outcome.clones, clones.count);
  assert_int_equal(outcome.clones, plan.price.clones);
  assert_int_equal(outcome.bytes, plan.price.bytes);
  assert_near(plan.price.saved_cycles, outcome.saved_cycles, price_tolerance);
  assert_true(outcome.bytes <= terms.budget_bytes);
  assert_true(outcome.clones <= terms.most_clones);
  fs_plan_free(&plan);
  return outcome;
}

static struct outcome best_of(outcomes all, struct fs_terms terms) {
  struct outcome best = {0};
  fs_each (outcome, all)
    if (outcome->bytes <= terms.budget_bytes && worth_of(*outcome, terms) > worth_of(best, terms))
      best = *outcome;
  return best;
}

static void measure_gaps(struct fs_graph *graph, struct gaps *gaps) {
  static const int64_t percents[] = {0, 10, 25, 50, 75, 100}; /* of what the best plan could use */
  outcomes all = oracle_search(graph);
  struct fs_terms terms = {INT32_MAX, INT32_MAX, 1, AMPLE_FUEL};
  int64_t useful_bytes = fs_max(best_of(all, terms).bytes, 0);
  for (size_t i = 0; i < COUNT(percents); i++) {
    terms.budget_bytes = useful_bytes * percents[i] / 100;
    double best = worth_of(best_of(all, terms), terms);
    double found = worth_of(select_and_check(graph, terms), terms);
    assert_true(found <= best);
    if (best <= 0 || (i && !useful_bytes)) /* it would flatter the mean */
      continue;
    gaps->runs++;
    gaps->optimal += found == best;
    gaps->sum += 1 - found / best;
    gaps->worst = fmax(gaps->worst, 1 - found / best);
  }
}

TEST(plans_are_near_the_optimum) {
  struct gaps gaps[FAMILY_COUNT] = {0};
  printf("| Family | Runs | Optimal | Mean gap | Worst gap |\n|---|--:|--:|--:|--:|\n");
  for (enum family family = 0; family < FAMILY_COUNT; family++) {
    struct gaps *own = &gaps[family];
    for (uint32_t seed = 0, graphs = 0; graphs < graphs_per_family; seed++) {
      struct fs_graph *graph = new_world(family, seed)->graph;
      uint32_t count = oracle_candidates(graph).count;
      if (count >= LEAST_CANDIDATES && count <= most_candidates) {
        graphs++;
        measure_gaps(graph, own);
      }
      free_graph(graph);
    }
    printf("| %s | %" PRIu32 " | %.1f%% | %.3f%% | %.1f%% |\n", family_names[family], own->runs,
           100.0 * own->optimal / own->runs, 100 * own->sum / own->runs, 100 * own->worst);
  }
  for (enum family family = 0; family < FAMILY_COUNT; family++) {
    assert_true(gaps[family].optimal >= 0.97 * gaps[family].runs);
    assert_true(gaps[family].sum <= 0.01 * gaps[family].runs);
  }
}

TEST(any_terms_and_any_fuel_give_a_plan_that_fits) {
  for (uint64_t seed = 0; seed < 3000; seed++) {
    struct world *world = new_world(seed % FAMILY_COUNT, seed);
    uint64_t *dice = &world->seed;
    fs_each (spec, world->graph->specs)
      if (!(*spec)->binding.count && !draw(dice, 4))
        (*spec)->unsure_bytes = (*spec)->bytes / 4;
    struct fs_terms terms;
    terms.budget_bytes = draw(dice, 4) ? draw(dice, 4000) : 0;
    terms.most_clones = draw(dice, 12);
    terms.min_gain = draw(dice, 3);
    terms.fuel = 1 << draw(dice, 17);
    select_and_check(world->graph, terms);
    free_graph(world->graph);
  }
}

int main(int count, char **arguments) {
  if (count > 1)
    graphs_per_family = (uint32_t)fs_max(atoi(arguments[1]), 1);
  if (count > 2)
    most_candidates = (uint32_t)fs_min(fs_max(atoi(arguments[2]), 12), 24);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plans_are_near_the_optimum),
      cmocka_unit_test(any_terms_and_any_fuel_give_a_plan_that_fits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
