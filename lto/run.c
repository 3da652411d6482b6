/* The pipeline. docs/design.md explains each stage. */
#include "lto/clone/clone.h"
#include "lto/clone/decide.h"
#include "lto/clone/rewrite.h"
#include "lto/core/plan.h"
#include "lto/core/propose.h"
#include "lto/core/select.h"
#include "lto/core/tuning.h"
#include "lto/feedback/count.h"
#include "lto/feedback/drop.h"
#include "lto/feedback/gains.h"
#include "lto/feedback/switches.h"
#include "lto/guard/guard.h"
#include "lto/profile/use.h"
#include "lto/propose/estimate.h"
#include "lto/propose/guards.h"
#include "lto/propose/inclusive.h"
#include "lto/propose/open_nests.h"
#include "lto/propose/summarize.h"
#include "lto/propose/tuning.h"
#include "lto/report/report.h"
#include "lto/shortcut/tuning.h"

#include <inttypes.h>
#include <llvm-c/Analysis.h>

static const int64_t unlimited = INT64_MAX / 4;

static int64_t budget_in_bytes(struct fs_budget budget, int64_t code_bytes) {
  switch (budget.kind) {
  case FS_BUDGET_AUTO:
    return fs_max((int64_t)((double)code_bytes * FS_AUTO_BUDGET_PERCENT / 100),
                  FS_AUTO_BUDGET_BYTES);
  case FS_BUDGET_PERCENT:
    return (int64_t)((double)code_bytes * budget.percent / 100);
  case FS_BUDGET_BYTES:
    return budget.bytes;
  default:
    return 0;
  }
}

static const struct fs_rest *rest_of(const struct fs_program *program) {
  static const struct fs_rest nothing;
  return program->link->rest ? program->link->rest : &nothing;
}

/* The size that a percentage is taken of. */
static int64_t code_bytes_of(const struct fs_program *program) {
  return (int64_t)((double)(program->size_cost + rest_of(program)->size_cost) *
                   FS_LEAST_BYTES_PER_COST);
}

static void set_terms(struct fs_planner *planner) {
  const struct fs_program *program = planner->program;
  const struct fs_options *options = program->options;
  planner->budget_bytes = fs_max(
      budget_in_bytes(options->budget, code_bytes_of(program)) - rest_of(program)->spent_bytes, 0);
  planner->room_bytes =
      options->stress ? unlimited : planner->budget_bytes - rest_of(program)->cut_bytes;
  planner->trials->padding = fs_plan_padding(program, planner->budget_bytes);
  planner->terms = (struct fs_terms){
      .budget_bytes = planner->room_bytes - planner->trials->padding.reserved_bytes,
      .most_clones = options->limit < 0 ? unlimited : options->limit,
      .min_gain = options->min_gain < 0 ? FS_MIN_GAIN : options->min_gain,
      .fuel = FS_SELECT_FUEL + FS_SELECT_FUEL_RATE * program->instructions};
  double asked_bytes = options->budget.kind == FS_BUDGET_AUTO ? 0 : (double)planner->budget_bytes;
  planner->fuel =
      options->stress
          ? unlimited
          : FS_TRIAL_FUEL + (int64_t)(FS_TRIAL_FUEL_RATE * (double)program->instructions +
                                      FS_TRIAL_FUEL_PER_BYTE * asked_bytes);
  planner->check_fuel = unlimited;
  planner->proposer->most_bytes = fs_max(planner->room_bytes, FS_AUTO_BUDGET_BYTES) / 2;
  planner->proposer->fuel = FS_WALK_FUEL + FS_WALK_FUEL_RATE * program->instructions;
}

static void be_frugal(struct fs_planner *planner) {
  int64_t instructions = planner->program->instructions,
          in_link = instructions + rest_of(planner->program)->size_cost;
  planner->frugal = true;
  planner->proposer->fuel = FS_FRUGAL_WALK_FUEL + FS_FRUGAL_WALK_FUEL_RATE * instructions;
  planner->terms.fuel = FS_FRUGAL_SELECT_FUEL + FS_SELECT_FUEL_RATE * instructions;
  planner->check_fuel = planner->fuel = fs_min(
      planner->fuel, FS_FRUGAL_TRIAL_FUEL + (int64_t)(FS_FRUGAL_TRIAL_FUEL_RATE * (double)in_link));
  planner->spare_fuel = FS_SPARE_FUEL;
}

/* A profile counts the whole program, of which the module may be a slice. */
static void weigh_run(struct fs_planner *planner) {
  const struct fs_analysis *analysis = planner->trials->analysis;
  double share = rest_of(planner->program)->counted_share,
         counted_cycles = analysis->counted_cycles / (share > 0 ? share : 1);
  planner->run_cycles = analysis->cycles + (counted_cycles - analysis->counted_cycles);
  const struct fs_options *options = planner->program->options;
  /* Whoever sets a budget has said what the bytes are worth, as far as a guess can tell. */
  bool guessed = counted_cycles == 0 && options->budget.kind == FS_BUDGET_AUTO;
  if (options->min_gain < 0)
    planner->terms.min_gain =
        fs_max(FS_MIN_GAIN, FS_MIN_GAIN_SHARE * (guessed ? planner->run_cycles : counted_cycles));
  if (guessed && options->min_gain < 0 && !options->stress && !options->switch_clones &&
      !options->gain_count)
    be_frugal(planner);
}

static void take_shortcuts(struct fs_planner *planner) {
  struct fs_shortcuts shortcuts = planner->shortcuts =
      fs_choose_shortcuts(planner->trials, planner->terms, planner->fuel);
  planner->room_bytes -= shortcuts.bytes + shortcuts.shared_bytes;
  planner->terms.budget_bytes -= shortcuts.bytes + shortcuts.shared_bytes;
  planner->terms.most_clones -= shortcuts.all.count;
}

static void decide(struct fs_planner *planner) {
  const struct fs_link *link = planner->program->link;
  if (link->options->switch_clones)
    fs_decide_widely(planner);
  else if (link->options->gain_count && !fs_is_untrained(link))
    fs_decide_by_gains(planner);
  else
    fs_decide(planner);
}

static void plan_clones(struct fs_planner *planner) {
  struct fs_program *program = planner->program;
  struct fs_analysis *analysis = planner->trials->analysis;
  fs_warn_if_unoptimized(program);
  weigh_run(planner);
  fs_dump_summaries(analysis);
  take_shortcuts(planner);
  fs_place_guards(analysis, planner->proposer);
  fs_dump_hints(analysis);
  fs_propose(planner->proposer);
  if (analysis->counted_cycles == 0 && program->options->min_gain < 0)
    fs_warm_open_nests(analysis);
  decide(planner);
  if (fs_drop_clones(planner))
    fs_make_exact(planner);
  fs_dump_plan(planner);
}

static bool rewrite(struct fs_planner *planner) {
  if (planner->program->options->switch_clones)
    fs_add_switches(planner);
  if (planner->program->options->count_clones)
    return fs_rewrite_with_counts(planner->trials, &planner->plan);
  fs_rewrite(planner->trials, &planner->plan);
  return true;
}

static bool check_form(const struct fs_program *program) {
  if (!program->options->verify && !program->options->stress)
    return true;
  char *fault = NULL;
  bool broken = LLVMVerifyModule(program->module, LLVMReturnStatusAction, &fault);
  if (broken)
    fs_say(program->link->sink, FS_ERROR,
           "the specialized code is malformed, which is a fault of the plugin; link with "
           "budget=off: %s",
           fault);
  LLVMDisposeMessage(fault);
  return !broken;
}

/* For `verify`, which compiles the whole module before and after. Otherwise it is 0. */
static int64_t verified_bytes(const struct fs_program *program) {
  const struct fs_options *options = program->options;
  return options->verify && !options->stress && !options->count_clones && !options->switch_clones
             ? fs_module_bytes(program->module, program->link->machine)
             : 0;
}

static bool check_growth(const struct fs_planner *planner, int64_t bytes_before) {
  const struct fs_sink *sink = planner->program->link->sink;
  int64_t bytes_after = verified_bytes(planner->program);
  if (bytes_before < 0 || bytes_after < 0)
    fs_say(sink, FS_ERROR, "verify: the code does not compile, so it has no size");
  else if (bytes_after - bytes_before > planner->budget_bytes)
    fs_say(sink, FS_ERROR,
           "verify: the code grew by %" PRId64 " bytes, past the budget of %" PRId64,
           bytes_after - bytes_before, planner->budget_bytes);
  else
    return true;
  return false;
}

static int64_t count_clones(const struct fs_planner *planner) {
  return planner->plan.price.clones + planner->shortcuts.all.count;
}

static bool specialize(struct fs_planner *planner) {
  int64_t bytes_before = verified_bytes(planner->program);
  plan_clones(planner);
  return fs_tell(planner, code_bytes_of(planner->program)) && rewrite(planner) &&
         (!count_clones(planner) ||
          (check_form(planner->program) && check_growth(planner, bytes_before)));
}

/* By unit. Values serve only to make clones, and only in code that clang's counts do not show to be
 * cold. */
static const bool *find_probed(const struct fs_analysis *analysis) {
  struct fs_program *program = analysis->program;
  const double *cycles = fs_inclusive_cycles(analysis);
  bool *probed = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (body, program->bodies)
    probed[(*body)->unit] =
        program->options->limit != 0 &&
        (!fs_body_unit(*body)->counted ||
         cycles[(*body)->unit] > FS_LEAST_PROBED_SHARE * analysis->counted_cycles);
  return probed;
}

/* One module of a split link has no report of its own. */
static bool instrument(struct fs_planner *planner) {
  const struct fs_analysis *analysis = planner->trials->analysis;
  fs_plan_init(&planner->plan, &planner->program->graph);
  return (planner->program->link->part || fs_tell(planner, code_bytes_of(planner->program))) &&
         fs_add_probes(&analysis->heat, planner->program, find_probed(analysis)) &&
         check_form(planner->program);
}

static bool leave_alone(struct fs_planner *planner) {
  fs_plan_init(&planner->plan, &planner->program->graph);
  return fs_tell(planner, code_bytes_of(planner->program)) && rewrite(planner);
}

/* In a split link, shortcuts may take more in their own modules than in the slice. And any clone
 * that inlines a marked call may bring an opener to one more module. */
static struct fs_outcome outcome_of(const struct fs_planner *planner) {
  const struct fs_options *options = planner->program->options;
  const struct fs_shortcuts *shortcuts = &planner->shortcuts;
  int64_t most_bytes = fs_planned_growth(planner) + planner->overhead.allowance_bytes,
          margin_bytes = shortcuts->bytes +
                         count_clones(planner) * fs_max(shortcuts->shared_bytes, FS_SHORTCUT_BYTES);
  return (struct fs_outcome){
      .changed = options->profile_generate || options->count_clones ||
                 planner->trials->clones.count || shortcuts->all.count,
      .clones = count_clones(planner),
      .growth_bytes = fs_planned_growth(planner),
      .most_growth_bytes = most_bytes,
      .budget_bytes = planner->budget_bytes,
      .linker_bytes = fs_planned_linker_bytes(planner),
      .near_budget = planner->overhead.near_budget ||
                     (shortcuts->all.count && most_bytes + margin_bytes > planner->budget_bytes),
      .saved_cycles = planner->plan.price.saved_cycles + shortcuts->saved_cycles};
}

static bool run(struct fs_program *program, const struct fs_counts *counts,
                struct fs_outcome *outcome) {
  const struct fs_options *options = program->options;
  bool (*job)(struct fs_planner *) = options->profile_generate               ? instrument
                                     : options->budget.kind == FS_BUDGET_OFF ? leave_alone
                                                                             : specialize;
  struct fs_analysis *analysis = job == leave_alone ? NULL : fs_summarize(program, counts);
  struct fs_proposer proposer = {&program->graph, fs_estimate, analysis,
                                 .everything = options->stress};
  struct fs_trials trials = fs_trials_begin(program, analysis);
  struct fs_planner planner = {.program = program, .proposer = &proposer, .trials = &trials};
  set_terms(&planner);
  bool good = job(&planner);
  *outcome = outcome_of(&planner);
  fs_plan_free(&planner.plan);
  if (analysis)
    fs_analysis_free(analysis);
  return good;
}

bool fs_run(LLVMModuleRef module, const struct fs_link *link, struct fs_outcome *outcome) {
  struct fs_program program;
  struct fs_counts counts;
  fs_program_open(&program, module, link);
  bool good = fs_counts_open(&counts, &program) && run(&program, &counts, outcome);
  fs_counts_close(&counts);
  fs_program_close(&program);
  return good;
}
