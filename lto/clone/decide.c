#include "lto/clone/decide.h"

#include "lto/clone/compare.h"
#include "lto/clone/measure.h"
#include "lto/clone/rewrite.h"
#include "lto/clone/trial.h"
#include "lto/core/plan.h"
#include "lto/core/tuning.h"
#include "lto/core/worth.h"
#include "lto/propose/hedge.h"

/* Returns the clones, the most valuable first. */
static fs_ids choose(struct fs_ledger *ledger, int64_t most_stress_clones) {
  const struct fs_options *options = ledger->program->options;
  fs_plan_free(&ledger->plan);
  fs_plan_init(&ledger->plan, &ledger->program->graph);
  return options->stress
             ? fs_select_randomly(&ledger->plan, options->stress_seed, most_stress_clones)
             : fs_select(&ledger->plan, ledger->terms);
}

static bool may_try(const struct fs_ledger *ledger, const struct fs_spec *spec, int round) {
  return round < FS_MOST_TRIAL_ROUNDS &&
         (ledger->fuel > 0 || fs_serves_always(&ledger->program->graph, spec->id));
}

/* From here on, the choice is among the clones that have been compiled, or still may be. */
static void close_trials(struct fs_ledger *ledger, int round) {
  fs_each (each, ledger->program->graph.specs) {
    struct fs_spec *spec = *each;
    if (spec->candidate && !spec->measured && !spec->refusal && !may_try(ledger, spec, round))
      spec->untried = true;
  }
}

/* All the trials of a round begin before any ends, so that threads can compile side by side. Nearly
 * every clone is compared with its original. */
static void begin_trial(struct fs_ledger *ledger, struct fs_spec *spec, fs_ids *begun) {
  if (!ledger->program->options->stress)
    ledger->fuel -= fs_begin_original(ledger->trials, fs_host_of(ledger->program, spec->unit));
  ledger->fuel -= fs_begin_trial(ledger->trials, spec);
  fs_push(&ledger->plan.arena, *begun, spec->id);
}

static void end_trials(struct fs_ledger *ledger, fs_ids begun) {
  fs_each (id, begun) {
    struct fs_spec *spec = fs_spec(&ledger->program->graph, *id);
    ledger->fuel -= fs_end_trial(ledger->trials, spec);
    fs_propose_below(ledger->proposer, spec);
    ledger->fuel -= fs_compare(ledger->trials, spec);
  }
}

/* Returns whether it has learnt anything, as do the next three. */
static bool measure_original(struct fs_ledger *ledger, fs_id unit) {
  bool learnt = !fs_original(&ledger->program->graph, unit)->measured;
  ledger->fuel -= fs_measure_original(ledger->trials, ledger->program->bodies.at[unit]);
  return learnt;
}

static bool measure_originals(struct fs_ledger *ledger, fs_ids originals) {
  bool learnt = false;
  fs_each (id, originals)
    ledger->fuel -= fs_begin_original(
        ledger->trials, ledger->program->bodies.at[fs_spec(&ledger->program->graph, *id)->unit]);
  fs_each (id, originals)
    learnt |= measure_original(ledger, fs_spec(&ledger->program->graph, *id)->unit);
  return learnt;
}

/* Compiles the clones, and the originals that they remove. Each of those waits for its clone: all
 * at once, they could use up the fuel. */
static bool try_plan(struct fs_ledger *ledger, fs_ids clones, int round) {
  struct fs_graph *graph = &ledger->program->graph;
  fs_ids removed = fs_plan_effects(&ledger->plan).removed;
  bool *dies = fs_new(&ledger->plan.arena, bool, graph->units.count);
  fs_each (id, removed)
    dies[fs_spec(graph, *id)->unit] = true;
  fs_ids begun = {0};
  int64_t passed_over = 0;
  fs_each (id, clones) {
    struct fs_spec *spec = fs_spec(graph, *id);
    if (spec->measured)
      continue;
    if (!may_try(ledger, spec, round)) {
      passed_over++;
      continue;
    }
    begin_trial(ledger, spec, &begun);
  }
  fs_each (id, begun)
    if (dies[fs_spec(graph, *id)->unit])
      measure_original(ledger, fs_spec(graph, *id)->unit);
  end_trials(ledger, begun);
  graph->limits_reached[FS_LIMIT_TRIAL_FUEL] += passed_over;
  if (passed_over)
    close_trials(ledger, round);
  return passed_over || measure_originals(ledger, removed) || begun.count;
}

static bool measure_hosts(struct fs_ledger *ledger) {
  fs_guarded_hosts hosts =
      fs_find_hosts(ledger->program, fs_plan_effects(&ledger->plan).clones, &ledger->plan.arena);
  fs_guarded_hosts changed = {0};
  fs_each (guarded, hosts) {
    fs_ids *measured = &ledger->measured_guards[guarded->host->unit];
    bool same = measured->count == guarded->specs.count;
    fs_each (spec, guarded->specs)
      same &= fs_contains(*measured, *spec);
    if (same)
      continue;
    fs_push(&ledger->plan.arena, changed, *guarded);
    measured->count = 0;
    fs_each (spec, guarded->specs)
      fs_push(&ledger->program->arena, *measured, *spec);
    ledger->fuel -= fs_begin_guards(ledger->trials, guarded->host, guarded->specs);
  }
  fs_each (guarded, changed)
    ledger->fuel -= fs_measure_guards(ledger->trials, guarded->host, guarded->specs);
  return changed.count;
}

/* Prices the same choices again, less any that have no good clone. */
static void reprice(struct fs_ledger *ledger) {
  struct fs_plan old = ledger->plan;
  fs_ids clones = fs_plan_effects(&old).clones;
  fs_plan_init(&ledger->plan, old.graph);
  fs_each (id, clones) {
    const struct fs_spec *spec = fs_spec(old.graph, *id);
    ledger->plan.chosen[*id] = spec->measured && !spec->refusal;
  }
  fs_each (group, ledger->plan.groups)
    fs_settle(&ledger->plan, group);
  fs_plan_free(&old);
}

/* Whatever came before, this leaves a plan that is measured and fits. Selection could go on trading
 * one guard for another; this only drops clones, so it ends. */
void fs_make_exact(struct fs_ledger *ledger) {
  for (bool learnt = true; learnt;) {
    reprice(ledger);
    if (!ledger->program->options->stress)
      fs_trim(&ledger->plan, ledger->terms);
    learnt = measure_originals(ledger, fs_plan_effects(&ledger->plan).removed);
    learnt |= measure_hosts(ledger);
  }
}

/* Estimates of size err high, most of all where a constant kills the vector versions of a loop.
 * Under a small budget nothing would seem to fit, so it first tries what a larger one would take.
 */
static void scout(struct fs_ledger *ledger) {
  int64_t budget_bytes = ledger->terms.budget_bytes, reserve = ledger->fuel / 2;
  if (budget_bytes <= 0 || budget_bytes >= FS_SCOUTING_BYTES)
    return;
  ledger->terms.budget_bytes = FS_SCOUTING_BYTES;
  fs_ids clones = choose(ledger, 0), begun = {0};
  ledger->terms.budget_bytes = budget_bytes;
  fs_each (id, clones)
    if (ledger->fuel > reserve &&
        fs_spec(&ledger->program->graph, *id)->bytes <= FS_MOST_OVERESTIMATE * budget_bytes)
      begin_trial(ledger, fs_spec(&ledger->program->graph, *id), &begun);
  end_trials(ledger, begun);
}

static bool is_wanted_for_more_than_speed(struct fs_ledger *ledger) {
  fs_ids clones = fs_plan_effects(&ledger->plan).clones;
  bool wanted = ledger->plan.price.always;
  fs_each (id, clones)
    wanted |= fs_unit_of(ledger->plan.graph, *id)->shrink_only;
  return wanted;
}

/* Sets the price of a byte by what the estimates promise. False if that is something, but too
 * little to be worth a trial. */
static bool set_price(struct fs_ledger *ledger) {
  struct fs_analysis *analysis = ledger->trials->analysis;
  double floor = ledger->terms.min_gain, price = 0;
  if (analysis->counted_cycles == 0) {
    fs_hedge_heat(analysis);
    price = fs_full_price(ledger->run_cycles, ledger->budget_bytes);
  }
  ledger->terms.min_gain = fs_max(floor, price);
  choose(ledger, 0);
  ledger->terms.min_gain =
      fs_max(floor, fs_price_at_knee(ledger->run_cycles, ledger->plan.price, price));
  return !ledger->plan.price.clones ||
         ledger->plan.price.saved_cycles >= FS_LEAST_EXPECTED_SHARE * ledger->run_cycles ||
         is_wanted_for_more_than_speed(ledger);
}

static void give_up(struct fs_ledger *ledger) {
  fs_each (spec, ledger->program->graph.specs)
    if ((*spec)->candidate && !(*spec)->refusal)
      (*spec)->refusal = FS_REASON_LITTLE_GAIN;
  fs_make_exact(ledger);
}

/* A link should take longer only as far as that can pay. */
static void ration_trials(struct fs_ledger *ledger) {
  double worth =
      fs_min(ledger->plan.price.saved_cycles / ledger->run_cycles / FS_WORTHWHILE_SHARE, 1);
  if (ledger->fuel > FS_LEAST_TRIAL_FUEL)
    ledger->fuel = FS_LEAST_TRIAL_FUEL +
                   (int64_t)((double)(ledger->fuel - FS_LEAST_TRIAL_FUEL) * worth * worth);
}

void fs_decide(struct fs_ledger *ledger) {
  const struct fs_options *options = ledger->program->options;
  ledger->measured_guards = fs_new(&ledger->program->arena, fs_ids, ledger->program->bodies.count);
  /* Whoever sets a budget has decided what the bytes and the link's time are worth. */
  bool thrifty =
      options->budget.kind == FS_BUDGET_AUTO && !options->stress && ledger->run_cycles > 0;
  if (thrifty && options->min_gain < 0 && !set_price(ledger)) {
    give_up(ledger);
    return;
  }
  scout(ledger);
  bool learnt = true;
  for (int round = 1; learnt && round <= FS_MOST_TRIAL_ROUNDS + FS_SETTLING_ROUNDS; round++) {
    fs_ids clones = choose(ledger, FS_STRESS_CLONES);
    if (round == 1 && thrifty)
      ration_trials(ledger);
    learnt = try_plan(ledger, clones, round) || (!options->stress && measure_hosts(ledger));
  }
  /* The limit comes last, so that a smaller one gives some of the same clones. */
  if (options->stress && options->limit >= 0) {
    close_trials(ledger, FS_MOST_TRIAL_ROUNDS);
    choose(ledger, fs_min(options->limit, FS_STRESS_CLONES));
  }
  fs_make_exact(ledger);
}

int64_t fs_planned_growth(const struct fs_ledger *ledger) {
  struct fs_price price = ledger->plan.price;
  return fs_growth_bytes(price) + (price.clones ? ledger->trials->padding.reserved_bytes : 0);
}
