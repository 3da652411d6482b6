#include "lto/propose/summarize.h"

#include "lto/core/heat.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/heat/cycles.h"
#include "lto/hints/demand.h"
#include "lto/hints/hints.h"
#include "lto/hints/rules.h"
#include "lto/hints/sources.h"
#include "lto/legal/legal.h"
#include "lto/profile/use.h"
#include "lto/prove/memory.h"
#include "lto/prove/walk.h"

/* Lists the body's calls in the graph. With no frequencies, each counts once. */
static void list_sites(const struct fs_hinter *hinter, struct fs_body *body,
                       const double *frequency) {
  struct fs_graph *graph = &body->program->graph;
  struct fs_spec *original = fs_original(graph, body->unit);
  struct fs_unit *unit = fs_body_unit(body);
  original->sites.count = unit->indirect.count = body->calls.count = 0;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id request = fs_direct_request(body, body->generic, id);
    double weight = frequency ? frequency[node->block] : 1;
    if (request != FS_NONE) {
      fs_push(graph->arena, original->sites, {request, weight});
      fs_push(graph->arena, body->calls, {node->value, request});
    } else if (fs_is_real_call(node)) {
      struct fs_targets targets = fs_possible_targets(hinter, body, id);
      const struct fs_handoff *handoff = fs_handoff_at(node->value);
      if (!targets.count)
        targets = fs_onward_targets(hinter, body, id);
      weight *= handoff && handoff->repeats ? FS_CALLBACK_REPEATS : 1;
      for (uint32_t i = 0; i < targets.count; i++)
        fs_push(graph->arena, unit->indirect,
                {graph->units.at[targets.at[i]->unit]->original, weight / targets.count});
    }
  }
  fs_merge_sites(&original->sites);
  fs_merge_sites(&unit->indirect);
}

/* Pins each original that anything but a known call names, and sets its entries from outside. */
static void pin_and_enter(struct fs_program *program, const struct fs_counts *counts) {
  struct fs_graph *graph = &program->graph;
  uint32_t *calls = fs_new(&program->arena, uint32_t, program->bodies.count);
  bool *called_back = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (body, program->bodies) {
    fs_each (call, (*body)->calls)
      calls[fs_spec(graph, call->request)->unit]++;
    fs_each (site, fs_body_unit(*body)->indirect)
      called_back[fs_spec(graph, site->request)->unit] = true;
  }
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    struct fs_unit *unit = fs_body_unit(body);
    uint32_t uses = 0;
    fs_each_use (use, body->function)
      uses++;
    bool escapes = uses != calls[body->unit];
    struct fs_outside outside = fs_outside_of(program, body->function);
    unit->pinned |= outside.named || !fs_is_local(body->function) || escapes || unit->refusal;
    unit->counted = fs_counted_entries(counts, body, &unit->heat);
    if (!unit->counted && outside.named)
      unit->heat = outside.entries;
    else if (!unit->counted && escapes && !called_back[body->unit] && !calls[body->unit])
      unit->heat = FS_EXPORTED_HEAT;
    fs_original(graph, body->unit)->bytes =
        FS_FRAME_BYTES + (int64_t)((double)body->size_cost * FS_EXPECTED_BYTES_PER_COST);
  }
}

/* A link that reads a profile first follows the same cells as the one that made it, so that it can
 * name what was measured. Then it keeps only those that have a hint or proved steady. */
static void find_hints_and_demand(struct fs_analysis *analysis, const struct fs_counts *counts) {
  struct fs_program *program = analysis->program;
  bool probing = program->options->profile_generate;
  struct fs_hinter as_probed = {&analysis->trace, .all_hinted = probing || counts->profile};
  as_probed.profiled = as_probed.all_hinted;
  fs_find_all_demand(&as_probed, program, analysis->order);
  analysis->observed = fs_observe_values(counts, &analysis->trace, program);
  analysis->hinter = probing ? as_probed
                             : (struct fs_hinter){&analysis->trace, .profiled = counts->profile,
                                                  .steady = analysis->observed.steady,
                                                  .observed = &analysis->observed};
  if (!probing && (counts->profile || analysis->observed.steady.count)) {
    program->graph.limits_reached[FS_LIMIT_CELLS] = 0;
    fs_find_all_demand(&analysis->hinter, program, analysis->order);
  }
}

static bool asks_for_clone(const struct fs_body *body) {
  fs_each (call, body->calls)
    if (fs_spec(&body->program->graph, call->request)->binding.count)
      return true;
  return false;
}

/* Frequencies are needed only where a candidate could be, and on the calls that lead there. */
static bool *find_relevant(struct fs_analysis *analysis) {
  struct fs_program *program = analysis->program;
  const struct fs_graph *graph = &program->graph;
  bool *relevant = fs_new(&program->arena, bool, program->bodies.count); /* by cycle */
  for (uint32_t i = analysis->order.count; i-- > 0;) {
    const struct fs_body *body = program->bodies.at[analysis->order.at[i]];
    const struct fs_unit *unit = fs_body_unit(body);
    bool *own = &relevant[unit->cycle];
    *own = *own || asks_for_clone(body) || fs_may_want_guard(&analysis->hinter, body) ||
           fs_has_cpu_work(analysis->cpus, body);
    fs_each (site, fs_original(graph, body->unit)->sites)
      *own |= relevant[fs_unit_of(graph, site->request)->cycle];
    fs_each (site, unit->indirect)
      *own |= relevant[fs_unit_of(graph, site->request)->cycle];
  }
  return relevant;
}

/* By unit: whether a call gives it a constant, or a clone of such a caller could pass one on. */
static bool *find_offered(const struct fs_analysis *analysis) {
  struct fs_program *program = analysis->program;
  bool *offered = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (unit, analysis->order)
    fs_each (site, fs_original(&program->graph, *unit)->sites) {
      const struct fs_spec *request = fs_spec(&program->graph, site->request);
      offered[request->unit] |= request->binding.count || offered[*unit];
    }
  return offered;
}

static void pass_entries(const struct fs_analysis *analysis, double entries, fs_sites sites) {
  fs_each (site, sites) {
    struct fs_body_heat *callee =
        &analysis->heat.bodies[fs_spec(&analysis->program->graph, site->request)->unit];
    if (!callee->cycles)
      callee->entries += entries * site->frequency;
  }
}

/* Computes a body's block frequencies and cycles. Its callers must have been weighed first. */
static void weigh(struct fs_analysis *analysis, struct fs_body *body, bool relevant) {
  const struct fs_graph *graph = &body->program->graph;
  struct fs_body_heat *heat = &analysis->heat.bodies[body->unit];
  fs_scratch(scratch);
  heat->entries += fs_body_unit(body)->heat;
  struct fs_weights weights = relevant ? fs_weigh(&analysis->heat, body->generic)
                                       : fs_weigh_roughly(&analysis->heat, body, &scratch);
  fs_counted_frequencies(analysis->heat.counts, body, weights.frequency);
  heat->frequency = relevant ? weights.frequency : NULL;
  heat->cycles = fs_new(body->arena, float, body->block_count);
  for (fs_id block = 0; block < body->block_count; block++)
    heat->cycles[block] = (float)(weights.frequency[block] *
                                  fs_cycles_from(weights.body, body, body->blocks[block].first));
  list_sites(&analysis->hinter, body, weights.frequency);
  pass_entries(analysis, heat->entries, fs_original(graph, body->unit)->sites);
  pass_entries(analysis, heat->entries, fs_body_unit(body)->indirect);
}

double fs_block_cycles(const struct fs_analysis *analysis, const struct fs_body *body,
                       fs_id block) {
  return fs_body_unit(body)->heat * analysis->heat.bodies[body->unit].cycles[block];
}

static void add_cycles(struct fs_analysis *analysis, const struct fs_body *body) {
  for (fs_id block = 0; block < body->block_count; block++) {
    double cycles = fs_block_cycles(analysis, body, block);
    analysis->cycles += cycles;
    analysis->counted_cycles += fs_body_unit(body)->counted ? cycles : 0;
  }
}

struct fs_analysis *fs_summarize(struct fs_program *program, const struct fs_counts *counts) {
  struct fs_analysis *analysis = fs_new(&program->arena, struct fs_analysis, 1);
  analysis->program = program;
  program->kinds = fs_kinds;
  fs_judge_functions(program);
  fs_find_unvouched(program);
  fs_read_annotations(program);
  analysis->cpus = fs_open_cpus(program);
  analysis->trace = fs_trace_values(program);
  fs_each (body, program->bodies)
    list_sites(&(struct fs_hinter){.trace = &analysis->trace}, *body, NULL);
  pin_and_enter(program, counts);
  analysis->order = fs_order_units(&program->graph);
  find_hints_and_demand(analysis, counts);
  fs_extend_annotations(program);
  fs_each (body, program->bodies) {
    fs_walk_generically(*body);
    list_sites(&analysis->hinter, *body, NULL);
  }

  analysis->heat =
      (struct fs_heat){&analysis->hinter, counts, fs_find_habits(program, analysis->order),
                       fs_new(&program->arena, struct fs_body_heat, program->bodies.count)};
  const bool *relevant = find_relevant(analysis), *offered = find_offered(analysis);
  fs_each (unit, analysis->order)
    weigh(analysis, program->bodies.at[*unit],
          relevant[program->graph.units.at[*unit]->cycle] || offered[*unit]);
  fs_spread_heat(&program->graph);
  fs_each (body, program->bodies)
    add_cycles(analysis, *body);
  fs_observe_requests(&analysis->observed, program);
  return analysis;
}

void fs_analysis_free(struct fs_analysis *analysis) {
  fs_trace_free(&analysis->trace);
}
