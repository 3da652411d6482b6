#include "lto/report/report.h"

#include "lto/ir/describe.h"

#include <inttypes.h>
#include <stdio.h>

#define print(...) (void)fprintf(stderr, __VA_ARGS__)

static void print_sites(const struct fs_program *program, struct fs_arena *arena, const char *verb,
                        fs_sites sites) {
  fs_each (site, sites)
    print("  %s %.4g x %s\n", verb, site->frequency,
          fs_describe_spec(program, arena, fs_spec(&program->graph, site->request)));
}

void fs_dump_summaries(const struct fs_analysis *analysis) {
  const struct fs_program *program = analysis->program;
  if (!(program->options->dump & FS_DUMP_SUMMARIES))
    return;
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    const struct fs_unit *unit = fs_body_unit(body);
    fs_scratch(arena);
    print("function %s: size %" PRId64 ", heat %.4g, %s%s%s\n", fs_name(body->function),
          body->size_cost, unit->heat, fs_reasons[unit->refusal].code,
          unit->pinned ? ", pinned" : "", fs_frequency_of(analysis, body) ? ", weighed" : "");
    for (fs_id block = 0; block < body->block_count; block++)
      print("%s %.4g%s", block ? "" : "  cycles", fs_block_cycles(analysis, body, block),
            block + 1 < body->block_count ? "" : "\n");
    for (fs_id parameter = 0; parameter < body->parameter_count; parameter++)
      if (body->nodes[parameter].want)
        print("  wants %s\n", fs_describe_slot(body, &arena, parameter));
    for (fs_id cell = 0; cell < body->cells.count; cell++)
      print("  wants %s\n", fs_describe_slot(body, &arena, fs_cell_slot(cell, false)));
    print_sites(program, &arena, "calls", fs_original(&program->graph, body->unit)->sites);
    print_sites(program, &arena, "may call", unit->indirect);
  }
}

static void print_hint(struct fs_hinter *hinter, struct fs_body *body, struct fs_arena *arena,
                       fs_id slot) {
  const struct fs_program *program = body->program;
  struct fs_hint hint = fs_hint_for(hinter, body, slot);
  if (!hint.values.count)
    return;
  print("hint %s: %s (slot %" PRIu32 "), confidence %.2g:", fs_name(body->function),
        fs_describe_slot(body, arena, slot), slot, hint.confidence);
  fs_each (seen, hint.values)
    print(" %s", fs_describe_constant(program, arena, program->constants.at[seen->value]));
  print("\n");
}

void fs_dump_hints(struct fs_analysis *analysis) {
  const struct fs_program *program = analysis->program;
  if (!(program->options->dump & FS_DUMP_HINTS))
    return;
  fs_each (each, program->bodies) {
    struct fs_body *body = *each;
    fs_scratch(arena);
    for (fs_id id = 0; id < body->node_count; id++)
      if (body->nodes[id].want && !body->nodes[id].pure)
        print_hint(&analysis->hinter, body, &arena, id);
    fs_each (region, body->regions)
      print_sites(program, &arena, "guard", (*region)->sites);
  }
}

void fs_dump_plan(struct fs_planner *planner) {
  const struct fs_program *program = planner->program;
  struct fs_plan *plan = &planner->plan;
  if (!(program->options->dump & FS_DUMP_PLAN))
    return;
  fs_each (calls, planner->shortcuts.all)
    print("shortcut %s in %s: %" PRId64 " bytes, saves %.4g\n", calls->shortcut->symbol,
          fs_name(calls->host->function), calls->bytes, calls->saved_cycles);
  struct fs_plan_effects effects = fs_plan_effects(plan);
  fs_each (each, program->graph.specs) {
    const struct fs_spec *spec = *each;
    if (spec->candidate)
      print("%s %s: %s%" PRId64 "%+" PRId64 " bytes, saves %.4g (%.4g with callees) x %.4g\n",
            plan->chosen[spec->id] ? "clone" : "leave",
            fs_describe_spec(program, &plan->arena, spec), spec->measured ? "" : "about ",
            spec->bytes, spec->guard_bytes, spec->saved_cycles, spec->promise,
            plan->chosen[spec->id] ? effects.entries[spec->id] : spec->heat);
  }
  fs_each (spec, effects.removed)
    print("remove %s\n",
          fs_name(program->bodies.at[fs_spec(&program->graph, *spec)->unit]->function));
  print("plan: %" PRId64 " clones, %" PRId64 " bytes, %.4g cycles\n", plan->price.clones,
        plan->price.bytes, plan->price.saved_cycles);
}
