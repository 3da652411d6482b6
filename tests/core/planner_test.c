/* The planner against a pretended compiler that contradicts the estimates, refuses clones, and
 * prices each set of guards differently. Whatever happens, the plan must be measured and fit. */
#include "lto/clone/compare.h"
#include "lto/clone/decide.h"
#include "lto/clone/judge.h"
#include "lto/clone/measure.h"
#include "lto/clone/rewrite.h"
#include "lto/clone/trial.h"
#include "tests/core/check.h"
#include "tests/core/oracle.h"
#include "tests/core/world.h"

enum { TRIAL_FUEL = 100 /* for a clone of 50 bytes */, AMPLE = 1 << 30 };

static struct {
  struct world *world;
  uint32_t percent_refused, most_percent_of_estimate;
  int64_t trials;
  uint32_t host_fuel;
} compiler;

static uint32_t roll(uint32_t bound) {
  return draw(&compiler.world->seed, bound);
}

void fs_make_clone(struct fs_trials *trials, struct fs_spec *spec) {
  (void)trials;
  assert_true(spec->candidate && !spec->measured && !spec->refusal && !spec->untried);
  compiler.trials++;
}

void fs_judge_compiled_clone(struct fs_trials *trials, struct fs_spec *spec) {
  (void)trials;
  assert_true(spec->measured);
}

void fs_judge_compiled_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  (void)trials, (void)host, (void)specs;
}

/* Every set of clones has an overhead of its own. */
static int64_t true_overhead(fs_ids clones) {
  uint64_t set = 0;
  fs_each (spec, clones)
    set += fs_mix(*spec + 1);
  return clones.count ? (int64_t)(fs_mix(set) % 200) : 0;
}

struct fs_overhead fs_measure_overhead(struct fs_trials *trials, struct fs_plan *plan,
                                       int64_t budget_bytes, int64_t fuel) {
  (void)budget_bytes, (void)fuel;
  fs_ids clones = fs_plan_effects(plan).clones;
  fs_each (id, clones)
    assert_true(fs_spec(&trials->program->graph, *id)->measured);
  return (struct fs_overhead){.bytes = true_overhead(clones)};
}

int64_t fs_measure_clone(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  assert_false(spec->measured);
  spec->measured = true;
  spec->bytes = spec->bytes * (50 + roll(compiler.most_percent_of_estimate - 50)) / 100;
  if (roll(100) < compiler.percent_refused) {
    spec->refusal = FS_REASON_TRIAL_FAILED;
  } else if (spec->sites.count && !roll(4)) { /* a call was inlined, or became another */
    fs_sites calls = {0};
    struct fs_site gone = spec->sites.at[spec->sites.count - 1];
    for (uint32_t i = 0; i + 1 < spec->sites.count; i++)
      fs_push(&program->arena, calls, spec->sites.at[i]);
    fs_id callee = fs_spec(&program->graph, gone.request)->unit;
    if (roll(2))
      fs_push(&program->arena, calls,
              {fs_request(&program->graph, callee, BINDING({0, roll(VALUES)})), gone.frequency});
    fs_correct_sites(&program->graph, spec, calls);
  }
  return 0;
}

void fs_compare(struct fs_trials *trials, struct fs_spec *spec) {
  (void)trials;
  assert_true(spec->measured);
}

void fs_charge_host(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  (void)trials, (void)host, (void)specs;
}

int64_t fs_fuel_to_compile(const struct fs_body *body) {
  return body->node_count;
}

struct fs_body *fs_host_of(const struct fs_program *program, fs_id unit) {
  return program->bodies.at[unit];
}

int64_t fs_measure_original(struct fs_trials *trials, const struct fs_body *body) {
  struct fs_spec *original = fs_original(&trials->program->graph, body->unit);
  if (original->measured)
    return 0;
  original->measured = true;
  original->bytes = roll(20) ? original->bytes * (30 + roll(100)) / 100 : -1;
  body->program->graph.units.at[body->unit]->pinned |= original->bytes < 0;
  return 1;
}

static int64_t true_guard_bytes(fs_ids specs) {
  uint64_t set = 0;
  fs_each (spec, specs)
    set += fs_mix(*spec);
  return (int64_t)(fs_mix(set) % 600) - 50;
}

int64_t fs_measure_guards(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  int64_t rest = true_guard_bytes(specs);
  bool fails = roll(100) < compiler.percent_refused;
  for (uint32_t i = 0; i < specs.count; i++) {
    struct fs_spec *spec = fs_spec(&host->program->graph, specs.at[i]);
    assert_true(spec->measured && !spec->refusal);
    rest -= spec->guard_bytes = rest / (specs.count - i);
    spec->refusal = fails ? FS_REASON_TRIAL_FAILED : FS_REASON_ALLOWED;
  }
  return 1 + fs_measure_original(trials, host);
}

fs_guarded_hosts fs_find_hosts(const struct fs_program *program, fs_ids clones,
                               struct fs_arena *arena) {
  fs_guarded_hosts hosts = {0};
  for (fs_id unit = 0; unit < program->graph.units.count; unit++) {
    fs_ids specs = {0};
    fs_each (clone, clones)
      if (program->graph.units.at[unit]->region && fs_spec(&program->graph, *clone)->unit == unit)
        fs_push(arena, specs, *clone);
    if (specs.count)
      fs_push(arena, hosts, {program->bodies.at[compiler.world->functions[unit].host], specs});
  }
  return hosts;
}

struct link {
  struct fs_options options;
  struct fs_program program;
  struct fs_analysis analysis;
  struct fs_trials trials;
  struct fs_planner planner;
};

static void open_link(struct link *link, enum family family, uint64_t seed) {
  struct world *world = new_world(family, seed);
  compiler = (__typeof__(compiler)){world, 10, 250, 0, 0};
  *link = (struct link){.options = {.limit = -1, .min_gain = -1},
                        .program = {.options = &link->options, .graph = *world->graph},
                        .trials = {&link->program, .analysis = &link->analysis},
                        .planner = {.program = &link->program,
                                    .trials = &link->trials,
                                    .proposer = &world->proposer,
                                    .terms = {AMPLE, AMPLE, 1, AMPLE},
                                    .fuel = AMPLE}};
  world->graph = world->proposer.graph = &link->program.graph;
}

static void close_link(struct link *link) {
  fs_plan_free(&link->planner.plan);
  fs_arena_free(&link->program.arena);
  free_graph(&link->program.graph);
}

static void decide_and_check(struct link *link) {
  const struct fs_graph *graph = &link->program.graph;
  struct fs_plan *plan = &link->planner.plan;
  for (fs_id unit = 0; unit < graph->units.count; unit++) {
    struct fs_body body = {
        .program = &link->program, .unit = unit, .node_count = compiler.host_fuel};
    fs_push(&link->program.arena, link->program.bodies,
            fs_copy(&link->program.arena, &body, sizeof body));
  }
  link->planner.room_bytes = link->planner.terms.budget_bytes;
  fs_decide(&link->planner);
  struct fs_plan_effects effects = fs_plan_effects(plan);
  fs_each (id, effects.clones)
    assert_true(fs_spec(graph, *id)->measured && !fs_spec(graph, *id)->refusal);
  fs_each (id, effects.removed)
    assert_true(fs_spec(graph, *id)->measured && !fs_unit_of(graph, *id)->pinned);
  fs_guarded_hosts hosts = fs_find_hosts(&link->program, effects.clones, &plan->arena);
  fs_each (guarded, hosts) {
    int64_t charged = 0;
    fs_each (id, guarded->specs)
      charged += fs_spec(graph, *id)->guard_bytes;
    assert_int_equal(charged, true_guard_bytes(guarded->specs));
  }
  struct outcome outcome = oracle_price(graph, plan->chosen);
  assert_true(outcome.all_called);
  assert_int_equal(outcome.clones, effects.clones.count);
  assert_int_equal(outcome.bytes, plan->price.bytes);
  assert_int_equal(fs_planned_growth(&link->planner),
                   outcome.bytes + true_overhead(effects.clones));
  assert_true(fs_planned_growth(&link->planner) <= link->planner.room_bytes);
  assert_true(outcome.clones <= link->planner.terms.most_clones);
}

TEST(every_path_ends_in_a_measured_plan_that_fits) {
  int cloning = 0, out_of_fuel = 0;
  for (uint64_t seed = 0; seed < 3000; seed++) {
    struct link link;
    open_link(&link, seed % 2 ? GUARDS : MIXED, seed);
    link.planner.terms.budget_bytes = roll(5) ? roll(4000) : 0;
    link.planner.terms.most_clones = roll(2) ? AMPLE : roll(5);
    link.planner.terms.fuel = 1 << (6 + roll(12));
    link.planner.fuel = roll(2) ? AMPLE : roll(12 * TRIAL_FUEL);
    link.planner.frugal = roll(2);
    decide_and_check(&link);
    cloning += link.planner.plan.price.clones > 0;
    out_of_fuel += link.program.graph.limits_reached[FS_LIMIT_TRIAL_FUEL] > 0;
    close_link(&link);
  }
  assert_in_range(cloning, 1500, 2999);
  assert_in_range(out_of_fuel, 300, 2000);
}

/* Adds calls to many functions, whose clones are worth less and less. */
static fs_ids add_queue(struct link *link, fs_id length, double saved_cycles) {
  struct fs_graph *graph = &link->program.graph;
  fs_ids specs = {0};
  for (fs_id i = 0; i < length; i++) {
    fs_id request = add_call(graph, 0, add_function(graph, 100, true), BINDING({0, 0}), 1);
    fs_spec(graph, request)->heat = 1;
    fs_push(graph->arena, specs, add_candidate(graph, request, 100, saved_cycles / (1 + i)));
  }
  return specs;
}

TEST(running_out_of_rounds_is_reported) {
  struct link link;
  open_link(&link, GUARDS, 0);
  add_queue(&link, 2 * FS_MOST_TRIAL_ROUNDS, 1e12);
  compiler.percent_refused = 100;
  link.planner.terms.most_clones = 1; /* so each round tries one */
  decide_and_check(&link);
  assert_int_equal(compiler.trials, FS_MOST_TRIAL_ROUNDS - 1);
  assert_true(link.program.graph.limits_reached[FS_LIMIT_TRIAL_FUEL]);
  close_link(&link);
}

TEST(fuel_goes_to_the_best_first_and_its_end_is_reported_only_if_it_matters) {
  for (int wanted = 3; wanted <= 4; wanted++) {
    struct link link;
    open_link(&link, CHAINS, 0);
    fs_ids queue = add_queue(&link, 8, 1e12);
    compiler.percent_refused = 0;
    compiler.most_percent_of_estimate = 51;
    link.planner.terms.most_clones = wanted;
    link.planner.fuel = 3 * TRIAL_FUEL;
    decide_and_check(&link);
    for (uint32_t i = 0; i < queue.count; i++)
      assert_int_equal(link.planner.plan.chosen[queue.at[i]], i < 3);
    assert_int_equal(link.program.graph.limits_reached[FS_LIMIT_TRIAL_FUEL], wanted - 3);
    close_link(&link);
  }
}

TEST(originals_that_would_die_leave_fuel_for_clones) {
  struct link link;
  open_link(&link, CHAINS, 0);
  fs_ids queue = add_queue(&link, 100, 1e12);
  fs_each (id, queue)
    fs_unit_of(&link.program.graph, *id)->pinned = false;
  compiler.percent_refused = 0;
  compiler.most_percent_of_estimate = 51;
  link.planner.fuel = 3 * TRIAL_FUEL;
  decide_and_check(&link);
  assert_int_equal(link.planner.plan.price.clones, 3);
  close_link(&link);
}

/* The clones that a frugal link makes of 20, if each saves this share of its function's time. */
static int64_t frugal_clones(double share, int64_t fuel, int64_t spare_fuel, uint32_t host_fuel) {
  struct link link;
  open_link(&link, CHAINS, 0);
  add_queue(&link, 20, 1e12);
  fs_each (spec, link.program.graph.specs)
    (*spec)->cycles = ((*spec)->saved_cycles + 1) / share;
  compiler = (__typeof__(compiler)){compiler.world, 0, 51, 0, host_fuel};
  link.planner.frugal = true;
  link.planner.run_cycles = 1e12 / FS_MIN_GAIN_PER_FUEL / 1000;
  link.planner.fuel = fuel;
  link.planner.spare_fuel = spare_fuel;
  decide_and_check(&link);
  int64_t clones = link.planner.plan.price.clones;
  close_link(&link);
  return clones;
}

TEST(only_large_gains_earn_the_spare_fuel) {
  assert_int_equal(frugal_clones(0.1, 3 * TRIAL_FUEL, 5 * TRIAL_FUEL, 0), 2);
  assert_int_equal(frugal_clones(0.5, 3 * TRIAL_FUEL, 5 * TRIAL_FUEL, 0), 7);
}

TEST(a_frugal_link_compiles_a_function_only_if_its_gain_and_the_fuel_allow) {
  assert_int_equal(frugal_clones(0.1, AMPLE, 0, 300), 3); /* the gains fall as 1, 1/2, 1/3... */
  assert_int_equal(frugal_clones(0.1, 3 * TRIAL_FUEL, 0, 300), 0);
}

TEST(a_clone_that_the_user_asked_for_needs_no_fuel) {
  struct link link;
  open_link(&link, CHAINS, 0);
  fs_id asked = add_queue(&link, 1, 0).at[0];
  fs_spec(&link.program.graph, asked)->always = true;
  fs_push(link.program.graph.arena, fs_unit_of(&link.program.graph, asked)->always_slots, 0);
  compiler.percent_refused = 0;
  link.planner.fuel = 0;
  decide_and_check(&link);
  assert_true(link.planner.plan.chosen[asked]);
  assert_int_equal(compiler.trials, 1);
  close_link(&link);
}

TEST(code_optimized_for_size_never_grows) {
  int shrunk = 0;
  for (uint64_t seed = 0; seed < 1000; seed++) {
    struct link link;
    open_link(&link, REMOVABLE, seed);
    fs_each (unit, link.program.graph.units)
      (*unit)->shrink_only = true;
    compiler.most_percent_of_estimate = 120;
    link.planner.terms.fuel = 1 << (6 + roll(12));
    link.planner.fuel = roll(2) ? AMPLE : roll(6 * TRIAL_FUEL);
    decide_and_check(&link);
    int64_t growth = link.planner.plan.price.bytes;
    assert_true(growth <= 0);
    shrunk += growth < 0;
    close_link(&link);
  }
  assert_in_range(shrunk, 100, 999);
}

/* The clones made of 100 whose gains fall as 1, 1/2, 1/3..., if a byte must save this share of
 * what the first one does. */
static int64_t clones_for(double share) {
  const double first_cycles = 1e13;
  struct link link;
  open_link(&link, CHAINS, 0);
  add_queue(&link, 100, first_cycles);
  compiler.percent_refused = 0;
  link.planner.terms.min_gain = share * first_cycles;
  decide_and_check(&link);
  int64_t clones = link.planner.plan.price.clones;
  close_link(&link);
  return clones;
}

TEST(a_higher_price_of_a_byte_buys_fewer_clones) {
  assert_in_range(clones_for(1e-3), 1, 50);
  assert_true(clones_for(1e-6) >= 100);
}

TEST(a_program_with_nothing_to_win_has_no_trial) {
  assert_int_equal(clones_for(1), 0);
  assert_int_equal(compiler.trials, 0);
}

TEST(stress_obeys_the_limit) {
  int at_limit = 0;
  for (uint64_t seed = 0; seed < 1000; seed++) {
    struct link link;
    open_link(&link, MIXED, seed);
    link.options.stress = true;
    link.options.stress_seed = seed;
    link.planner.terms.most_clones = link.options.limit = roll(6);
    decide_and_check(&link);
    at_limit += link.planner.plan.price.clones == link.options.limit;
    close_link(&link);
  }
  assert_in_range(at_limit, 500, 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_path_ends_in_a_measured_plan_that_fits),
      cmocka_unit_test(running_out_of_rounds_is_reported),
      cmocka_unit_test(fuel_goes_to_the_best_first_and_its_end_is_reported_only_if_it_matters),
      cmocka_unit_test(originals_that_would_die_leave_fuel_for_clones),
      cmocka_unit_test(only_large_gains_earn_the_spare_fuel),
      cmocka_unit_test(a_frugal_link_compiles_a_function_only_if_its_gain_and_the_fuel_allow),
      cmocka_unit_test(a_clone_that_the_user_asked_for_needs_no_fuel),
      cmocka_unit_test(code_optimized_for_size_never_grows),
      cmocka_unit_test(a_higher_price_of_a_byte_buys_fewer_clones),
      cmocka_unit_test(a_program_with_nothing_to_win_has_no_trial),
      cmocka_unit_test(stress_obeys_the_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
