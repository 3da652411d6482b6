#include "lto/clone/decide.h"

#include "lto/clone/compare.h"
#include "lto/clone/judge.h"
#include "lto/clone/measure.h"
#include "lto/clone/rewrite.h"
#include "lto/clone/trial.h"
#include "lto/core/plan.h"
#include "lto/core/tuning.h"

/* Returns the clones, the most valuable first. */
static fs_ids choose(struct fs_planner *planner, int64_t most_stress_clones) {
  const struct fs_options *options = planner->program->options;
  fs_plan_free(&planner->plan);
  fs_plan_init(&planner->plan, &planner->program->graph);
  return options->stress
             ? fs_select_randomly(&planner->plan, options->stress_seed, most_stress_clones)
             : fs_select(&planner->plan, planner->terms);
}

/* The fuel to make a clone, and to compile it in its trial and in the program. */
static int64_t clone_fuel(const struct fs_spec *spec) {
  return FS_CLONE_FUEL + (int64_t)(FS_CLONE_FUEL_PER_BYTE * (double)spec->bytes);
}

/* The first trial in a function also compiles the original, and later its guards if it has any. */
static int64_t host_fuel(const struct fs_planner *planner, const struct fs_spec *spec) {
  const struct fs_body *host = fs_host_of(planner->program, spec->unit);
  if (fs_original(&planner->program->graph, host->unit)->measured)
    return 0;
  return (host->unit == spec->unit ? 1 : 2) * fs_fuel_to_compile(host);
}

static bool gains_much(const struct fs_spec *spec) {
  return !spec->refusal && spec->saved_cycles >= FS_LARGE_GAIN_SHARE * spec->cycles;
}

static bool may_try(const struct fs_planner *planner, const struct fs_spec *spec, int round) {
  int64_t needed = planner->frugal ? clone_fuel(spec) + host_fuel(planner, spec) : 0;
  if (gains_much(spec))
    needed = fs_max(needed - planner->spare_fuel, 0);
  return round < FS_MOST_TRIAL_ROUNDS &&
         (planner->fuel > needed || fs_serves_always(&planner->program->graph, spec->id));
}

/* Gives up the functions that would take longer to compile than their chosen clones are worth. */
static void skip_costly_hosts(struct fs_planner *planner, fs_ids clones) {
  struct fs_program *program = planner->program;
  struct fs_plan *plan = &planner->plan;
  struct {
    double worth_cycles, cost_cycles;
  } *hosts = fs_new(&plan->arena, __typeof__(*hosts), program->bodies.count);
  fs_each (id, clones) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    fs_id host = fs_host_of(program, spec->unit)->unit;
    struct fs_price without = fs_price_if(plan, (fs_ids){id, 1, 1}, false);
    hosts[host].worth_cycles +=
        plan->price.saved_cycles - without.saved_cycles -
        planner->terms.min_gain * (double)fs_min(plan->price.bytes - without.bytes, 0);
    hosts[host].cost_cycles =
        fs_max(hosts[host].cost_cycles,
               FS_MIN_GAIN_PER_FUEL * planner->run_cycles * (double)host_fuel(planner, spec));
  }
  fs_each (each, program->graph.specs) {
    struct fs_spec *spec = *each;
    fs_id host = fs_host_of(program, spec->unit)->unit;
    spec->untried |= spec->candidate && hosts[host].worth_cycles < hosts[host].cost_cycles &&
                     hosts[host].cost_cycles > 0 && !fs_serves_always(&program->graph, spec->id);
  }
}

/* From here on, the choice is among the clones that have been compiled, or still may be. */
static void close_trials(struct fs_planner *planner, int round) {
  fs_each (each, planner->program->graph.specs) {
    struct fs_spec *spec = *each;
    if (spec->candidate && !spec->measured && !spec->refusal && !may_try(planner, spec, round))
      spec->untried = true;
  }
}

/* A gain that the estimate did not foresee may come from any of the clone's facts. So a candidate
 * that has only some of them, and serves more inputs, is expected to do as well until it is tried.
 */
static void share_surprise(struct fs_graph *graph, const struct fs_spec *tried, double estimate) {
  if (tried->refusal || tried->saved_cycles - estimate <= FS_SURPRISING_SHARE * tried->cycles)
    return;
  fs_each (id, graph->units.at[tried->unit]->candidates) {
    struct fs_spec *other = fs_spec(graph, *id);
    double rise = tried->saved_cycles / tried->cycles * other->cycles - other->saved_cycles;
    if (!other->measured && rise > 0 && fs_satisfies(tried->binding, other->binding)) {
      other->saved_cycles += rise;
      other->promise += rise;
    }
  }
}

static void try_clone(struct fs_planner *planner, struct fs_spec *spec) {
  fs_make_clone(planner->trials, spec);
  double estimate = spec->saved_cycles; /* which now includes that of the inlined callees */
  int64_t spent = fs_measure_clone(planner->trials, spec);
  fs_judge_compiled_clone(planner->trials, spec);
  fs_propose_below(planner->proposer, spec);
  fs_compare(planner->trials, spec);
  spent += clone_fuel(spec);
  int64_t reward = gains_much(spec) ? fs_min(FS_REWARD_FACTOR * spent, planner->spare_fuel) : 0;
  planner->spare_fuel -= reward;
  planner->fuel += reward - spent;
  share_surprise(&planner->program->graph, spec, estimate);
}

/* Returns whether anything new was measured, as do the next three functions. */
static bool measure_originals(struct fs_planner *planner, fs_ids originals) {
  bool learnt = false;
  fs_each (id, originals) {
    const struct fs_spec *original = fs_spec(&planner->program->graph, *id);
    learnt |= !original->measured;
    planner->fuel -=
        fs_measure_original(planner->trials, planner->program->bodies.at[original->unit]);
  }
  return learnt;
}

/* Compiles the clones, and then any other originals that the plan removes. */
static bool try_plan(struct fs_planner *planner, fs_ids clones, int round) {
  struct fs_graph *graph = &planner->program->graph;
  fs_ids removed = fs_plan_effects(&planner->plan).removed;
  bool tried = false;
  int64_t passed_over = 0;
  if (planner->frugal)
    skip_costly_hosts(planner, clones);
  fs_each (id, clones) {
    struct fs_spec *spec = fs_spec(graph, *id);
    if (spec->measured)
      continue;
    if (!spec->untried && may_try(planner, spec, round)) {
      try_clone(planner, spec);
      tried = true;
    } else {
      passed_over++;
    }
  }
  graph->limits_reached[FS_LIMIT_TRIAL_FUEL] += passed_over;
  if (passed_over)
    close_trials(planner, round);
  return passed_over || measure_originals(planner, removed) || tried;
}

static bool measure_hosts(struct fs_planner *planner) {
  fs_guarded_hosts hosts =
      fs_find_hosts(planner->program, fs_plan_effects(&planner->plan).clones, &planner->plan.arena);
  bool learnt = false;
  fs_each (guarded, hosts) {
    fs_ids *measured = &planner->measured_guards[guarded->host->unit];
    bool same = measured->count == guarded->specs.count;
    fs_each (spec, guarded->specs)
      same &= fs_contains(*measured, *spec);
    if (same)
      continue;
    learnt = true;
    measured->count = 0;
    fs_each (spec, guarded->specs)
      fs_push(&planner->program->arena, *measured, *spec);
    planner->fuel -= fs_measure_guards(planner->trials, guarded->host, guarded->specs);
    fs_charge_host(planner->trials, guarded->host, guarded->specs);
    fs_judge_compiled_guards(planner->trials, guarded->host, guarded->specs);
  }
  return learnt;
}

/* The clone that the most calls in originals go to, or null. */
static struct fs_spec *most_called(struct fs_planner *planner) {
  struct fs_plan *plan = &planner->plan;
  uint32_t *calls = fs_new(&plan->arena, uint32_t, plan->graph->specs.count);
  struct fs_spec *most = NULL;
  fs_each (body, planner->program->bodies)
    fs_each (call, (*body)->calls) {
      struct fs_spec *callee = fs_spec(plan->graph, fs_target(plan, call->request));
      if (callee->binding.count && ++calls[callee->id] > (most ? calls[most->id] : 0))
        most = callee;
    }
  return most;
}

/* If the plan and its overhead do not fit, later plans must leave that much room. If callers that
 * there is no fuel to check would take most of the budget, the clone with the most calls goes. */
static bool check_overhead(struct fs_planner *planner) {
  struct fs_price price = planner->plan.price;
  bool at_any_cost =
      price.always || price.saved_cycles >= FS_LARGE_GAIN_SHARE * planner->run_cycles;
  struct fs_overhead overhead = planner->overhead =
      fs_measure_overhead(planner->trials, &planner->plan, planner->room_bytes,
                          at_any_cost ? INT64_MAX : planner->check_fuel);
  int64_t room_bytes = planner->room_bytes - overhead.bytes - overhead.allowance_bytes;
  if (!price.clones || price.bytes <= room_bytes)
    return false;
  planner->program->graph.limits_reached[FS_LIMIT_TRIAL_FUEL] += overhead.allowance_bytes > 0;
  struct fs_spec *blamed =
      overhead.allowance_bytes > fs_max(planner->room_bytes / 2, 0) ? most_called(planner) : NULL;
  if (blamed)
    blamed->refusal = FS_REASON_FUEL;
  else
    planner->terms.budget_bytes = room_bytes;
  return true;
}

void fs_reprice(struct fs_planner *planner) {
  struct fs_plan old = planner->plan;
  fs_ids clones = fs_plan_effects(&old).clones;
  fs_plan_init(&planner->plan, old.graph);
  fs_each (id, clones) {
    const struct fs_spec *spec = fs_spec(old.graph, *id);
    planner->plan.chosen[*id] = spec->measured && !spec->refusal;
  }
  fs_each (group, planner->plan.groups)
    fs_settle(&planner->plan, group);
  fs_plan_free(&old);
}

/* Whatever came before, this leaves a plan that is measured and fits. Selection could go on trading
 * one guard for another; this only drops clones, so it ends. */
void fs_make_exact(struct fs_planner *planner) {
  for (bool learnt = true; learnt;) {
    fs_reprice(planner);
    if (!planner->program->options->stress)
      fs_trim(&planner->plan, planner->terms);
    learnt = measure_originals(planner, fs_plan_effects(&planner->plan).removed);
    learnt |= measure_hosts(planner);
    learnt = learnt || check_overhead(planner);
  }
}

/* Estimates of size err high, most of all where a constant kills the vector versions of a loop.
 * Under a small budget nothing would seem to fit, so it first tries what a larger one would take.
 */
static void scout(struct fs_planner *planner) {
  int64_t budget_bytes = planner->terms.budget_bytes, reserve = planner->fuel / 2;
  if (budget_bytes <= 0 || budget_bytes >= FS_SCOUTING_BYTES)
    return;
  planner->terms.budget_bytes = FS_SCOUTING_BYTES;
  fs_ids clones = choose(planner, 0);
  planner->terms.budget_bytes = budget_bytes;
  fs_each (id, clones)
    if (planner->fuel > reserve && !fs_spec(&planner->program->graph, *id)->measured &&
        fs_spec(&planner->program->graph, *id)->bytes <= FS_MOST_OVERESTIMATE * budget_bytes)
      try_clone(planner, fs_spec(&planner->program->graph, *id));
}

void fs_decide(struct fs_planner *planner) {
  const struct fs_options *options = planner->program->options;
  planner->measured_guards =
      fs_new(&planner->program->arena, fs_ids, planner->program->bodies.count);
  scout(planner);
  bool learnt = true;
  for (int round = 1; learnt && round <= FS_MOST_TRIAL_ROUNDS + FS_SETTLING_ROUNDS; round++) {
    fs_ids clones = choose(planner, FS_STRESS_CLONES);
    learnt = try_plan(planner, clones, round) ||
             (!options->stress && (measure_hosts(planner) || check_overhead(planner)));
  }
  /* The limit comes last, so that a smaller one gives some of the same clones. */
  if (options->stress && options->limit >= 0) {
    close_trials(planner, FS_MOST_TRIAL_ROUNDS);
    choose(planner, fs_min(planner->terms.most_clones, FS_STRESS_CLONES));
  }
  fs_make_exact(planner);
}

/* The padding is part of a plan's overhead, if there is a plan. */
static int64_t linker_bytes_of_shortcuts(const struct fs_planner *planner) {
  bool alone = planner->shortcuts.all.count && !planner->plan.price.clones;
  return planner->shortcuts.shared_bytes + (alone ? planner->trials->padding.reserved_bytes : 0);
}

int64_t fs_planned_growth(const struct fs_planner *planner) {
  return planner->plan.price.bytes + planner->overhead.bytes + planner->shortcuts.bytes +
         linker_bytes_of_shortcuts(planner);
}

int64_t fs_planned_linker_bytes(const struct fs_planner *planner) {
  return planner->overhead.linker_bytes + linker_bytes_of_shortcuts(planner);
}
