#include "lto/feedback/gains.h"

#include "lto/core/tuning.h"
#include "lto/feedback/tuning.h"
#include "lto/ir/region.h"

#include <string.h>

void fs_decide_widely(struct fs_planner *planner) {
  if (!planner->program->options->stress) /* whose plan is never trimmed, and has no budget */
    planner->room_bytes =
        fs_max(FS_WIDE_BUDGET_FACTOR * planner->budget_bytes, FS_AUTO_BUDGET_BYTES);
  planner->terms.budget_bytes = planner->room_bytes - planner->trials->padding.reserved_bytes;
  planner->terms.most_clones = INT32_MAX;
  planner->terms.min_gain *= FS_WIDE_MIN_GAIN_SHARE;
  fs_decide(planner);
}

/* The last one that names the clone, or null. */
static const struct fs_measured_gain *gain_of(const struct fs_planner *planner, fs_id spec) {
  const struct fs_options *options = planner->program->options;
  const char *symbol = fs_name(fs_clone_of(planner->trials, spec)->function);
  for (size_t i = options->gain_count; i-- > 0;)
    if (!strcmp(options->gains[i].symbol, symbol))
      return &options->gains[i];
  return NULL;
}

/* Whether they are of one function, and one assumes all that the other does. */
static bool are_alike(const struct fs_program *program, fs_id first, fs_id second) {
  const struct fs_spec *a = fs_spec(&program->graph, first), *b = fs_spec(&program->graph, second);
  return fs_host_of(program, a->unit) == fs_host_of(program, b->unit) &&
         (fs_satisfies(a->binding, b->binding) || fs_satisfies(b->binding, a->binding));
}

/* A near copy that was not measured must not take its place, so those are refused too. */
static void refuse(struct fs_program *program, fs_id id, fs_ids wide_plan) {
  fs_each (each, program->graph.specs) {
    struct fs_spec *spec = *each;
    if (spec->candidate && !spec->refusal && are_alike(program, id, spec->id) &&
        (spec->id == id || !fs_contains(wide_plan, spec->id)) &&
        !fs_serves_always(&program->graph, spec->id))
      spec->refusal = FS_REASON_MEASURED;
  }
}

/* Takes the clones that gained nothing out of the plan, and returns those that lost nothing either.
 * One of the latter stays if it replaces its original, since it may save bytes. */
static fs_ids remove_useless(struct fs_planner *planner, fs_ids wide_plan) {
  struct fs_program *program = planner->program;
  fs_ids removed = fs_plan_effects(&planner->plan).removed, idle = {0};
  fs_each (id, wide_plan) {
    const struct fs_measured_gain *gain = gain_of(planner, *id);
    if (gain && gain->share < 0) {
      refuse(program, *id, wide_plan);
    } else if (gain && gain->share == 0 &&
               !fs_contains(removed, fs_unit_of(&program->graph, *id)->original)) {
      planner->plan.chosen[*id] = false;
      fs_push(&program->arena, idle, *id);
    }
  }
  fs_reprice(planner);
  return idle;
}

/* A clone may have been idle only because others like it took its calls. If the budget has
 * no room for those, it keeps its estimate. Returns whether the plan has lost a clone. */
static bool refuse_idle(struct fs_planner *planner, fs_ids idle, fs_ids wide_plan) {
  struct fs_program *program = planner->program;
  const bool *chosen = planner->plan.chosen;
  fs_each (id, idle) {
    bool needless = true;
    fs_each (other, wide_plan)
      needless &= chosen[*other] || fs_spec(&program->graph, *other)->refusal ||
                  fs_contains(idle, *other) || !are_alike(program, *id, *other);
    if (needless)
      refuse(program, *id, wide_plan);
  }
  bool lost = false;
  fs_each (spec, program->graph.specs)
    lost |= (*spec)->refusal && chosen[(*spec)->id];
  return lost;
}

/* What the plan would lose without the clone, and without those that only it calls. */
static double estimated_cycles(struct fs_plan *plan, fs_id spec) {
  return plan->price.saved_cycles - fs_price_if(plan, (fs_ids){&spec, 1, 1}, false).saved_cycles;
}

/* A gain was measured by turning one clone off, which also turns off those that only it calls. So
 * callees are corrected first, and each caller gets what they leave unexplained. */
static void correct_estimates(struct fs_planner *planner) {
  struct fs_program *program = planner->program;
  struct fs_plan_effects effects = fs_plan_effects(&planner->plan);
  fs_ranking entered = {0}; /* outlives the plan, which each correction replaces */
  fs_each (id, effects.clones)
    if (effects.entries[*id] > 0 && gain_of(planner, *id))
      fs_push(&program->arena, entered, {effects.entries[*id], *id});
  while (entered.count) {
    struct fs_ranked clone = fs_pop(entered);
    double error = gain_of(planner, clone.id)->share * planner->run_cycles -
                   estimated_cycles(&planner->plan, clone.id);
    fs_spec(&program->graph, clone.id)->saved_cycles += error / clone.score;
    fs_reprice(planner);
  }
}

void fs_decide_by_gains(struct fs_planner *planner) {
  struct fs_planner given = *planner;
  fs_decide_widely(planner);
  fs_ids clones = fs_plan_effects(&planner->plan).clones, wide_plan = {0};
  fs_each (id, clones)
    fs_push(&planner->program->arena, wide_plan, *id);
  fs_ids idle = remove_useless(planner, wide_plan);
  correct_estimates(planner);
  planner->room_bytes = given.room_bytes;
  planner->fuel = given.fuel;
  do {
    planner->terms = given.terms;
    fs_decide(planner);
  } while (refuse_idle(planner, idle, wide_plan));
}
