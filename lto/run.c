/* The pipeline. docs/design.md explains each stage. */
#include "lto/bridge/describe.h"
#include "lto/clone/clone.h"
#include "lto/clone/count.h"
#include "lto/clone/decide.h"
#include "lto/clone/drop.h"
#include "lto/clone/rewrite.h"
#include "lto/core/plan.h"
#include "lto/core/propose.h"
#include "lto/core/select.h"
#include "lto/core/tuning.h"
#include "lto/guard/probes.h"
#include "lto/profile/counts.h"
#include "lto/propose/estimate.h"
#include "lto/propose/guards.h"
#include "lto/propose/summarize.h"
#include "lto/report/dump.h"
#include "lto/report/findings.h"
#include "lto/report/json.h"
#include "lto/report/verdicts.h"
#include "lto/size/verify.h"

#include <inttypes.h>
#include <llvm-c/Analysis.h>
#include <string.h>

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

static void set_terms(struct fs_ledger *ledger, int64_t code_bytes) {
  const struct fs_options *options = ledger->program->options;
  int64_t instructions = ledger->program->instructions;
  const struct fs_rest *rest = ledger->program->link->rest;
  ledger->budget_bytes =
      fs_max(budget_in_bytes(options->budget, code_bytes) - (rest ? rest->spent_bytes : 0), 0);
  ledger->trials->padding = fs_plan_padding(ledger->program, ledger->budget_bytes);
  int64_t room_bytes = ledger->budget_bytes - ledger->trials->padding.reserved_bytes;
  ledger->terms =
      (struct fs_terms){.budget_bytes = options->stress ? unlimited : room_bytes,
                        .most_clones = options->limit < 0 ? unlimited : options->limit,
                        .min_gain = options->min_gain < 0 ? FS_MIN_GAIN : options->min_gain,
                        .fuel = FS_SELECT_FUEL + FS_SELECT_FUEL_RATE * instructions};
  double asked_bytes = options->budget.kind == FS_BUDGET_AUTO ? 0 : (double)ledger->budget_bytes;
  ledger->fuel = options->stress
                     ? unlimited
                     : FS_TRIAL_FUEL + (int64_t)(FS_TRIAL_FUEL_RATE * (double)instructions +
                                                 FS_TRIAL_FUEL_PER_BYTE * asked_bytes);
  ledger->proposer->most_bytes = fs_max(ledger->terms.budget_bytes, FS_AUTO_BUDGET_BYTES) / 2;
  ledger->proposer->fuel = FS_WALK_FUEL + FS_WALK_FUEL_RATE * instructions;
}

/* At -O0, clang leaves `optnone` off what is always inlined, and off the start-up code that it
 * writes itself. */
static bool shows_optimization(LLVMValueRef function) {
  const char *name = fs_name(function);
  bool generated = strstr(name, "__") == name || strstr(name, "_GLOBAL__") == name;
  return !fs_has(function, "optnone") && !fs_has(function, "alwaysinline") &&
         !(generated && fs_has(function, "noinline"));
}

static void warn_if_unoptimized(const struct fs_program *program) {
  bool any_optimized = false, any_unoptimized = false;
  fs_each (body, program->bodies) {
    any_unoptimized |= fs_has((*body)->function, "optnone");
    any_optimized |= shows_optimization((*body)->function);
  }
  if (any_unoptimized && !any_optimized)
    fs_say(program->link->sink, FS_WARNING,
           "everything was compiled at -O0, so nothing was specialized; compile with -O2 or -O3");
}

static void plan_clones(struct fs_ledger *ledger) {
  struct fs_program *program = ledger->program;
  struct fs_analysis *analysis = ledger->trials->analysis;
  unsigned dump = program->options->dump;
  warn_if_unoptimized(program);
  const struct fs_rest *rest = program->link->rest;
  double counted_cycles = analysis->counted_cycles; /* in the whole program */
  if (rest && rest->counted_share > 0)
    counted_cycles /= rest->counted_share;
  ledger->run_cycles = analysis->cycles + (counted_cycles - analysis->counted_cycles);
  if (dump & FS_DUMP_SUMMARIES)
    fs_dump_summaries(analysis);
  if (program->options->min_gain < 0)
    ledger->terms.min_gain = fs_max(FS_MIN_GAIN, FS_MIN_MEASURED_GAIN * counted_cycles);
  fs_place_guards(analysis, ledger->proposer);
  if (dump & FS_DUMP_HINTS)
    fs_dump_hints(analysis);
  fs_propose(ledger->proposer);
  fs_decide(ledger);
  if (fs_drop_clones(ledger))
    fs_make_exact(ledger);
  if (dump & FS_DUMP_PLAN)
    fs_dump_plan(program, &ledger->plan);
}

static bool tell(struct fs_ledger *ledger, int64_t code_bytes) {
  const struct fs_program *program = ledger->program;
  bool remarks = fs_llvm_wants_remarks(program->module), annotated = false;
  fs_each (unit, program->graph.units)
    annotated |= (*unit)->always_slots.count > 0;
  if (!remarks && !annotated && !program->options->report)
    return true;
  fs_rejections rejections = fs_list_rejections(ledger);
  if (remarks)
    fs_emit_remarks(ledger, rejections);
  if (!program->options->stress)
    fs_warn_of_always(ledger, rejections);
  return !program->options->report || fs_write_report(ledger, rejections, code_bytes);
}

static bool is_well_formed(const struct fs_program *program) {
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

static bool is_within_budget(struct fs_ledger *ledger, int64_t bytes_before) {
  const struct fs_program *program = ledger->program;
  int64_t bytes_after = fs_emitted_bytes(program->module, program->link->machine),
          growth_bytes = bytes_after - bytes_before;
  if (bytes_before < 0 || bytes_after < 0) {
    fs_say(program->link->sink, FS_ERROR, "verify: the code does not compile, so it has no size");
    return false;
  }
  bool within = program->options->stress || growth_bytes <= ledger->budget_bytes;
  if (!within)
    fs_say(program->link->sink, FS_ERROR,
           "verify: the code grew by %" PRId64 " bytes, past the budget of %" PRId64, growth_bytes,
           ledger->budget_bytes);
  return within;
}

bool fs_run(LLVMModuleRef module, const struct fs_link *link, struct fs_outcome *outcome) {
  const struct fs_options *options = link->options;
  struct fs_program program;
  fs_program_open(&program, module, link);
  struct fs_counts counts;
  bool good = fs_counts_open(&counts, &program);
  bool instrumenting = options->profile_generate && !link->rest; /* modules are, but no slice */
  bool planning = good && !options->profile_generate && options->budget.kind != FS_BUDGET_OFF;
  struct fs_analysis *analysis = planning || instrumenting ? fs_summarize(&program, &counts) : NULL;
  struct fs_proposer proposer = {&program.graph, fs_estimate, analysis,
                                 .everything = options->stress};
  struct fs_trials trials = fs_trials_begin(&program, analysis);
  struct fs_ledger ledger = {.program = &program, .proposer = &proposer, .trials = &trials};
  int64_t size_cost = program.size_cost + (link->rest ? link->rest->size_cost : 0);
  int64_t code_bytes = (int64_t)((double)size_cost * FS_LEAST_BYTES_PER_COST);
  int64_t bytes_before = options->verify ? fs_emitted_bytes(module, link->machine) : 0;
  set_terms(&ledger, code_bytes);

  if (planning)
    plan_clones(&ledger);
  else
    fs_plan_init(&ledger.plan, &program.graph);
  good = good && (link->part || tell(&ledger, code_bytes));
  bool counting = good && options->count_clones;
  if (counting)
    good = fs_rewrite_with_counts(&trials, &ledger.plan);
  else
    fs_rewrite(&trials, &ledger.plan);
  if (good && instrumenting)
    good =
        fs_add_probes(&analysis->heat, &program) && (!options->verify || is_well_formed(&program));

  struct fs_price price = ledger.plan.price;
  if (good && price.clones && (options->verify || options->stress))
    good = is_well_formed(&program) &&
           (!options->verify || counting || is_within_budget(&ledger, bytes_before));
  *outcome = (struct fs_outcome){instrumenting || counting || trials.clones.count > 0,
                                 price.clones,
                                 fs_planned_growth(&ledger),
                                 ledger.budget_bytes,
                                 price.saved_cycles,
                                 ledger.run_cycles,
                                 planning && analysis->counted_cycles > 0};
  fs_plan_free(&ledger.plan);
  if (analysis)
    fs_analysis_free(analysis);
  fs_counts_close(&counts);
  fs_program_close(&program);
  return good;
}
