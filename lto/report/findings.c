#include "lto/report/report.h"

#include "lto/bridge/describe.h"
#include "lto/ir/describe.h"

#include <inttypes.h>
#include <string.h>

bool *fs_find_cloned(struct fs_planner *planner) {
  struct fs_program *program = planner->program;
  bool *cloned = fs_new(&program->arena, bool, program->bodies.count);
  fs_ids clones = fs_plan_effects(&planner->plan).clones;
  fs_each (clone, clones)
    cloned[fs_host_of(program, fs_spec(&program->graph, *clone)->unit)->unit] = true;
  return cloned;
}

/* The units that some call passes a constant. A refusal of any other would be noise. */
static bool *find_offered(struct fs_program *program) {
  bool *offered = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (body, program->bodies)
    fs_each (call, (*body)->calls)
      for (unsigned i = 0; i < LLVMGetNumArgOperands(call->instruction); i++)
        offered[fs_spec(&program->graph, call->request)->unit] |=
            fs_may_bind(program, LLVMGetOperand(call->instruction, i));
  return offered;
}

static void list_refused_functions(struct fs_program *program, fs_rejections *rejections) {
  const struct fs_graph *graph = &program->graph;
  const bool *offered = find_offered(program);
  for (fs_id unit = 0; unit < program->bodies.count; unit++) {
    enum fs_reason refusal = graph->units.at[unit]->refusal;
    if (refusal &&
        (offered[unit] || refusal == FS_REASON_NEVER || graph->units.at[unit]->always_slots.count))
      fs_push(&program->arena, *rejections,
              {.spec = fs_original(graph, unit), .verdict.reason = refusal});
  }
}

/* Lists the regions that were refused before they had a binding, in functions with no clone. */
static void list_refused_parts(struct fs_planner *planner, fs_rejections *rejections) {
  struct fs_program *program = planner->program;
  const bool *cloned = fs_find_cloned(planner);
  fs_each (body, program->bodies)
    for (uint64_t rest = (*body)->region_refusals; rest && !cloned[(*body)->unit]; rest &= rest - 1)
      fs_push(&program->arena, *rejections,
              {.spec = fs_original(&program->graph, (*body)->unit),
               .verdict.reason = (enum fs_reason)__builtin_ctzll(rest),
               .part = true});
}

static struct fs_verdict verdict_on(const struct fs_spec *spec, struct fs_verdict selected) {
  if (spec->refusal || spec->untried)
    return (struct fs_verdict){spec->refusal ? spec->refusal : FS_REASON_FUEL, spec->bytes,
                               fs_max(spec->promise, 0) * spec->heat};
  /* No min-gain is low enough for what is only a rounding error. */
  if (selected.reason == FS_REASON_MIN_GAIN && fs_gain_per_byte(selected) <= FS_LEAST_BYTE_WORTH)
    return (struct fs_verdict){FS_REASON_NO_GAIN, selected.bytes, 0};
  selected.saved_cycles = fs_max(selected.saved_cycles, 0);
  return selected;
}

/* Specs that differ in nothing that a user is shown, such as an alias tag, share a number. Unless
 * `placed`, so do those that differ only in which part of the function they are of. */
static fs_id appearance_of(struct fs_program *program, struct fs_table *appearances,
                           const struct fs_spec *spec, bool placed) {
  struct fs_arena *arena = &program->arena;
  const char *text = fs_format(arena, "%" PRIu32 " %s", fs_host_of(program, spec->unit)->unit,
                               fs_describe_binding(program, arena, spec));
  if (placed)
    text = fs_format(arena, "%s %s:%u", text, fs_region_of(program, spec->unit) ? "part" : "whole",
                     LLVMGetDebugLocLine(fs_anchor_of(program, spec->unit)));
  return fs_intern(arena, appearances, text, strlen(text));
}

/* Of specs that look alike to a user, this lists the best, and none if one of them was cloned. */
static void list_rejected_bindings(struct fs_planner *planner, fs_rejections *rejections) {
  struct fs_program *program = planner->program;
  const struct fs_graph *graph = &program->graph;
  const struct fs_verdict *verdicts = fs_explain(&planner->plan, planner->terms);
  struct fs_table appearances = {0};
  fs_ids clones = fs_plan_effects(&planner->plan).clones;
  fs_each (clone, clones) {
    appearance_of(program, &appearances, fs_spec(graph, *clone), false);
    appearance_of(program, &appearances, fs_spec(graph, *clone), true);
  }
  uint32_t cloned = appearances.keys.count, first = rejections->count;

  bool *told = fs_new(&program->arena, bool, graph->units.count); /* one useless binding will do */
  fs_each (each, graph->specs) {
    const struct fs_spec *spec = *each;
    struct fs_rejection rejection = {.spec = spec, .verdict = verdict_on(spec, verdicts[spec->id])};
    if (!rejection.verdict.reason || (!spec->candidate && told[spec->unit]))
      continue;
    told[spec->unit] = true;
    fs_id appearance = appearance_of(program, &appearances, spec,
                                     spec->always || rejection.verdict.saved_cycles > 0);
    if (appearance < cloned)
      continue;
    uint32_t at = first + appearance - cloned;
    if (at >= rejections->count)
      fs_push(&program->arena, *rejections, rejection);
    else if (fs_gain_per_byte(rejection.verdict) > fs_gain_per_byte(rejections->at[at].verdict))
      rejections->at[at] = rejection;
  }
}

static const char *subject_of(struct fs_program *program, const struct fs_spec *spec) {
  struct fs_arena *arena = &program->arena;
  return fs_format(arena, "%s'%s'%s%s", fs_region_of(program, spec->unit) ? "part of " : "",
                   fs_demangled(arena, fs_name(fs_host_of(program, spec->unit)->function)),
                   spec->binding.count ? " for " : "", fs_describe_binding(program, arena, spec));
}

static const char *explanation_of(struct fs_program *program,
                                  const struct fs_rejection *rejection) {
  return fs_format(&program->arena, "did not specialize %s%s: %s%s%s",
                   rejection->part ? "part of " : "", subject_of(program, rejection->spec),
                   fs_reasons[rejection->verdict.reason].detail, rejection->remedy ? "; try " : "",
                   rejection->remedy ? rejection->remedy : "");
}

static void remark(const struct fs_program *program, const struct fs_spec *spec, bool passed,
                   const char *name, const char *text) {
  fs_llvm_remark(fs_host_of(program, spec->unit)->function,
                 LLVMIsAInstruction(fs_anchor_of(program, spec->unit)), passed, name, text);
}

static void emit_remarks(struct fs_planner *planner, fs_rejections rejections) {
  struct fs_program *program = planner->program;
  struct fs_plan_effects effects = fs_plan_effects(&planner->plan);
  fs_each (id, effects.clones) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    remark(program, spec, true, "specialized",
           fs_format(&program->arena, "specialized %s, in %" PRId64 " bytes",
                     subject_of(program, spec), spec->bytes));
  }
  fs_each (calls, planner->shortcuts.all)
    fs_llvm_remark(calls->host->function, calls->hottest, true, "specialized",
                   fs_format(&program->arena,
                             "specialized calls of '%s' for %s %s, in %" PRId64 " bytes",
                             calls->shortcut->symbol, calls->shortcut->usual->subject,
                             calls->shortcut->usual->phrase, calls->bytes));
  fs_each (rejection, rejections)
    remark(program, rejection->spec, false, fs_reasons[rejection->verdict.reason].code,
           explanation_of(program, rejection));
}

/* Warns of each "always" annotation that could not be served. */
static void warn_of_always(const struct fs_planner *planner, fs_rejections rejections) {
  struct fs_program *program = planner->program;
  bool *warned = fs_new(&program->arena, bool, program->graph.units.count);
  fs_each (rejection, rejections) {
    const struct fs_spec *spec = rejection->spec;
    enum fs_reason reason = rejection->verdict.reason;
    bool asked = spec->binding.count ? spec->always
                                     : program->graph.units.at[spec->unit]->always_slots.count;
    bool intended = reason == FS_REASON_COVERED || reason == FS_REASON_UNREACHED ||
                    reason == FS_REASON_SKIPPED || reason == FS_REASON_LIMIT;
    if (!asked || intended || warned[spec->unit])
      continue;
    warned[spec->unit] = true;
    fs_say(program->link->sink, FS_WARNING, "funcspec_always: %s",
           explanation_of(program, rejection));
  }
}

/* At -O0, clang leaves `optnone` off what is always inlined, and off the start-up code that it
 * writes itself. */
static bool shows_optimization(LLVMValueRef function) {
  const char *name = fs_name(function);
  bool generated = fs_starts_with(name, "__") || fs_starts_with(name, "_GLOBAL__");
  return !fs_has(function, "optnone") && !fs_has(function, "alwaysinline") &&
         !(generated && fs_has(function, "noinline"));
}

void fs_warn_if_unoptimized(const struct fs_program *program) {
  bool any_optimized = false, any_unoptimized = false;
  fs_each (body, program->bodies) {
    any_unoptimized |= fs_has((*body)->function, "optnone");
    any_optimized |= shows_optimization((*body)->function);
  }
  if (any_unoptimized && !any_optimized)
    fs_say(program->link->sink, FS_WARNING,
           "everything was compiled at -O0, so nothing was specialized; compile with -O2 or -O3");
}

bool fs_tell(struct fs_planner *planner, int64_t code_bytes) {
  const struct fs_program *program = planner->program;
  bool remarks = fs_llvm_wants_remarks(program->module), annotated = false;
  fs_each (unit, program->graph.units)
    annotated |= (*unit)->always_slots.count > 0;
  if (!remarks && !annotated && !program->options->report)
    return true;
  fs_rejections rejections = {0};
  list_refused_functions(planner->program, &rejections);
  list_refused_parts(planner, &rejections);
  list_rejected_bindings(planner, &rejections);
  fs_find_remedies(planner, rejections);
  if (remarks)
    emit_remarks(planner, rejections);
  if (!program->options->stress)
    warn_of_always(planner, rejections);
  return !program->options->report || fs_write_report(planner, rejections, code_bytes);
}
