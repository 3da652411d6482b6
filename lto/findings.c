#include "lto/findings.h"

#include "lto/core/tuning.h"
#include "lto/ir/describe.h"
#include "lto/ir/legality.h"
#include "lto/ir/region.h"

#include <inttypes.h>

static const char *remedy_for(struct fs_ledger *ledger, struct fs_verdict verdict) {
  const double margin = 0.9; /* so that the rounded figure is still low enough */
  struct fs_arena *arena = &ledger->program->arena;
  int64_t bytes = fs_growth_bytes(&ledger->plan, ledger->plan.price) + verdict.bytes;
  switch (verdict.reason) {
  case FS_REASON_BUDGET:
    return fs_format(arena, "budget=%" PRId64, fs_max(bytes, ledger->terms.budget_bytes + 1));
  case FS_REASON_FUEL:
    return fs_format(arena, "budget=%" PRId64,
                     2 * fs_max(ledger->terms.budget_bytes, FS_AUTO_BUDGET_BYTES));
  case FS_REASON_MIN_GAIN:
    return fs_format(arena, "min-gain=%.2g",
                     margin * verdict.saved_cycles / (double)fs_max(verdict.bytes, 1));
  default:
    return NULL;
  }
}

static void reject(struct fs_ledger *ledger, fs_rejections *rejections, const struct fs_spec *spec,
                   struct fs_verdict verdict) {
  fs_push(&ledger->program->arena, *rejections, {spec, verdict, remedy_for(ledger, verdict)});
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

fs_rejections fs_list_rejections(struct fs_ledger *ledger) {
  struct fs_program *program = ledger->program;
  const struct fs_graph *graph = &program->graph;
  const bool *offered = find_offered(program);
  fs_rejections rejections = {0};
  for (fs_id unit = 0; unit < program->bodies.count; unit++) {
    enum fs_reason refusal = graph->units.at[unit]->refusal;
    if (refusal &&
        (offered[unit] || refusal == FS_REASON_NEVER || graph->units.at[unit]->always_slots.count))
      reject(ledger, &rejections, fs_original(graph, unit), (struct fs_verdict){.reason = refusal});
  }
  const struct fs_verdict *verdicts = fs_explain(&ledger->plan, ledger->terms);
  bool *told = fs_new(&program->arena, bool, graph->units.count); /* one useless binding will do */
  fs_each (each, graph->specs) {
    const struct fs_spec *spec = *each;
    struct fs_verdict verdict = verdicts[spec->id];
    if (spec->refusal || spec->untried)
      verdict = (struct fs_verdict){spec->refusal ? spec->refusal : FS_REASON_FUEL,
                                    fs_max(spec->bytes, 0), fs_max(spec->promise, 0) * spec->heat};
    if (!verdict.reason || (!spec->candidate && told[spec->unit]))
      continue;
    told[spec->unit] = true;
    reject(ledger, &rejections, spec, verdict);
  }
  return rejections;
}

static const char *subject_of(struct fs_program *program, const struct fs_spec *spec) {
  char *name = fs_llvm_demangle(fs_name(fs_host_of(program, spec->unit)->function));
  const char *subject = fs_format(
      &program->arena, "%s'%s'%s%s", fs_region_of(program, spec->unit) ? "part of " : "", name,
      spec->binding.count ? " for " : "", fs_describe_binding(program, &program->arena, spec));
  LLVMDisposeMessage(name);
  return subject;
}

static const char *explanation_of(struct fs_program *program,
                                  const struct fs_rejection *rejection) {
  return fs_format(&program->arena, "did not specialize %s: %s%s%s",
                   subject_of(program, rejection->spec),
                   fs_reasons[rejection->verdict.reason].detail, rejection->remedy ? "; try " : "",
                   rejection->remedy ? rejection->remedy : "");
}

static void remark(const struct fs_program *program, const struct fs_spec *spec, bool passed,
                   const char *name, const char *text) {
  const struct fs_region *region = fs_region_of(program, spec->unit);
  const struct fs_body *body = fs_host_of(program, spec->unit);
  fs_llvm_remark(body->function, region ? body->nodes[region->start].value : NULL, passed, name,
                 text);
}

void fs_emit_remarks(struct fs_ledger *ledger, fs_rejections rejections) {
  struct fs_program *program = ledger->program;
  struct fs_outline outline = fs_outline(&ledger->plan);
  fs_each (id, outline.clones) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    remark(program, spec, true, "specialized",
           fs_format(&program->arena, "specialized %s, in %" PRId64 " bytes",
                     subject_of(program, spec), spec->bytes));
  }
  fs_each (rejection, rejections)
    remark(program, rejection->spec, false, fs_reasons[rejection->verdict.reason].code,
           explanation_of(program, rejection));
}

void fs_warn_of_always(const struct fs_ledger *ledger, fs_rejections rejections) {
  struct fs_program *program = ledger->program;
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
    fs_say(program->host->sink, FS_WARNING, "funcspec_always: %s",
           explanation_of(program, rejection));
  }
}
