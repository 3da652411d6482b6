/* Fills the graph from the module: each function's calls with what is known at them, who must
 * stay, and how hot each is. */
#include "lto/heat/frequency.h"
#include "lto/hints/hints.h"
#include "lto/ir/annotations.h"
#include "lto/ir/legality.h"
#include "lto/ir/region.h"
#include "lto/profile/counts.h"
#include "lto/prove/effects.h"

/* Lists the body's calls in the graph. With no frequencies, each counts once. */
static void list_sites(struct fs_body *body, const double *frequency) {
  struct fs_graph *graph = &body->program->graph;
  struct fs_spec *original = fs_original(graph, body->unit);
  struct fs_unit *unit = graph->units.at[body->unit];
  original->sites.count = unit->indirect.count = body->calls.count = 0;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    fs_id request = fs_direct_request(body, body->generic, id);
    double weight = frequency ? frequency[node->block] : 1;
    if (request != FS_NONE) {
      fs_push(graph->arena, original->sites, {request, weight});
      fs_push(graph->arena, body->calls, {node->value, request});
    } else if (fs_is_real_call(node)) {
      struct fs_targets targets = fs_possible_targets(body, id);
      for (uint32_t i = 0; i < targets.count; i++)
        fs_push(graph->arena, unit->indirect,
                {graph->units.at[targets.at[i]->unit]->original, weight / targets.count});
    }
  }
  fs_merge_sites(&original->sites);
  fs_merge_sites(&unit->indirect);
}

/* An original stays if anything but a known call names it. */
static void pin_and_enter(struct fs_program *program) {
  struct fs_graph *graph = &program->graph;
  uint32_t *calls = fs_new(&program->arena, uint32_t, program->bodies.count);
  bool *called_back = fs_new(&program->arena, bool, program->bodies.count);
  fs_each (body, program->bodies) {
    fs_each (call, (*body)->calls)
      calls[fs_spec(graph, call->request)->unit]++;
    fs_each (site, graph->units.at[(*body)->unit]->indirect)
      called_back[fs_spec(graph, site->request)->unit] = true;
  }
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    struct fs_unit *unit = graph->units.at[body->unit];
    uint32_t uses = 0;
    fs_each_use (use, body->function)
      uses++;
    bool escapes = uses != calls[body->unit];
    struct fs_outside outside = fs_outside_of(program, body->function);
    unit->pinned |= outside.named || !fs_is_local(body->function) || escapes || unit->refusal;
    unit->counted = fs_observe_entries(body, &unit->heat);
    if (!unit->counted && outside.named)
      unit->heat = outside.entries;
    else if (!unit->counted && escapes && !called_back[body->unit] && !calls[body->unit])
      unit->heat = FS_EXPORTED_HEAT;
    fs_original(graph, body->unit)->bytes =
        FS_FRAME_BYTES + (int64_t)((double)body->size_cost * FS_EXPECTED_BYTES_PER_COST);
  }
}

/* Callees first; and again, for those that call back up. */
static void find_demand(struct fs_program *program) {
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t i = program->order.count; i-- > 0;)
      fs_find_demand(program->bodies.at[program->order.at[i]]);
}

static void walk_generically(struct fs_body *body) {
  struct fs_program *program = body->program;
  body->generic = fs_walk(body, NULL, (struct fs_seeds){0}, &program->arena);
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    /* The original is not compiled again, so its indirect calls stay so. */
    if (fs_direct_request(body, NULL, id) == FS_NONE || fs_has(body->function, "optnone"))
      body->generic->requests[id] = FS_NONE;
  }
  list_sites(body, NULL);
}

static bool asks_for_clone(const struct fs_body *body) {
  fs_each (call, body->calls)
    if (fs_spec(&body->program->graph, call->request)->binding.count)
      return true;
  return false;
}

/* Frequencies are needed only where a candidate could be, and on the calls that lead there. */
static bool *find_relevant(struct fs_program *program) {
  const struct fs_graph *graph = &program->graph;
  bool *relevant = fs_new(&program->arena, bool, program->bodies.count); /* by cycle */
  for (uint32_t i = program->order.count; i-- > 0;) {
    const struct fs_body *body = program->bodies.at[program->order.at[i]];
    const struct fs_unit *unit = graph->units.at[body->unit];
    bool *own = &relevant[unit->cycle];
    *own = *own || asks_for_clone(body) || fs_may_want_guard(body);
    fs_each (site, fs_original(graph, body->unit)->sites)
      *own |= relevant[fs_unit_of(graph, site->request)->cycle];
    fs_each (site, unit->indirect)
      *own |= relevant[fs_unit_of(graph, site->request)->cycle];
  }
  return relevant;
}

static void pass_entries(const struct fs_body *body, fs_sites sites) {
  fs_each (site, sites) {
    struct fs_body *callee =
        body->program->bodies.at[fs_spec(&body->program->graph, site->request)->unit];
    if (!callee->weighed)
      callee->entries += body->entries * site->frequency;
  }
}

/* Callers first. */
static void weigh(struct fs_body *body) {
  const struct fs_graph *graph = &body->program->graph;
  body->entries += graph->units.at[body->unit]->heat;
  body->frequency = fs_weigh(body->generic).frequency;
  fs_observe_frequencies(body);
  list_sites(body, body->frequency);
  pass_entries(body, fs_original(graph, body->unit)->sites);
  pass_entries(body, graph->units.at[body->unit]->indirect);
}

static void add_cycles(const struct fs_body *body) {
  struct fs_program *program = body->program;
  const struct fs_unit *unit = program->graph.units.at[body->unit];
  for (fs_id block = 0; block < body->block_count; block++) {
    double visits = unit->counted ? fs_observed_visits(body, block) : -1;
    if (visits < 0)
      visits = body->frequency ? unit->heat * body->frequency[block] : 0;
    for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
      double cycles = visits * body->nodes[id].size_cost * FS_CYCLES_PER_COST;
      program->cycles += cycles;
      program->counted_cycles += unit->counted ? cycles : 0;
    }
  }
}

void fs_summarize(struct fs_program *program) {
  fs_judge_functions(program);
  fs_find_waits(program);
  fs_read_annotations(program);
  fs_trace_values(program);
  fs_each (body, program->bodies)
    list_sites(*body, NULL);
  pin_and_enter(program);
  program->order = fs_order_units(&program->graph);
  find_demand(program);
  if (fs_observe_values(program))
    find_demand(program);
  fs_extend_annotations(program);
  fs_each (body, program->bodies)
    walk_generically(*body);

  const bool *relevant = find_relevant(program);
  fs_each (unit, program->order)
    if (relevant[program->graph.units.at[*unit]->cycle])
      weigh(program->bodies.at[*unit]);
  fs_spread_heat(&program->graph);
  fs_each (body, program->bodies)
    add_cycles(*body);
  fs_observe_requests(program);
}
