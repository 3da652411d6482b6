#include "lto/clone/compare.h"

#include "lto/bridge/analysis.h"
#include "lto/core/propose.h"
#include "lto/core/tuning.h"
#include "lto/facts/late_check.h"
#include "lto/guard/tests.h"
#include "lto/heat/cycles.h"
#include "lto/heat/plain.h"
#include "lto/ir/describe.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/prove/strings.h"
#include "lto/prove/walk.h"

#include <math.h>
#include <stdio.h>

struct comparison {
  struct fs_program *program;
  struct fs_hinter *hinter;
  struct fs_arena arena;
  struct fs_map callees; /* unit -> index of `calls` */
  fs_vec(double) calls;  /* the clone's, per entry, that none of the original's accounts for yet */
};

/* What an instruction takes beyond being one. */
static double delay_of(const struct fs_weights *weights, const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  /* A constant divisor has become other instructions, which are counted. */
  bool slow = fs_is_division(node) ? node->operands[1] != FS_NONE
                                   : fs_is_real_call(node) || fs_length_operand(node) != FS_NONE;
  return slow ? fs_max(fs_node_cycles(weights->body, body, id) - FS_CYCLES_PER_COST, 0) : 0;
}

/* The library's side of a call that the clone does in line. A span is a loop on both sides. */
static double cycles_in_library(const struct fs_walk *walk, fs_id id) {
  enum fs_string_use use = fs_string_call(walk, &walk->body->nodes[id]).use;
  if (use == FS_STRING_SPANNED)
    return FS_STRING_CALL_CYCLES + FS_PLAIN_TRIPS * FS_SPAN_CYCLES;
  return use ? FS_STRING_CALL_CYCLES : 0;
}

/* A region may start inside a block, and then has its share of the block's instructions. */
static double share_in(const struct fs_walk *walk, fs_id id) {
  const struct fs_block *block = &walk->body->blocks[id];
  return (double)(block->end - fs_first_node(walk, id)) / (block->end - block->first);
}

/* Per entry. */
static double cycles_of_code(const struct fs_walk *walk, const struct fs_weights *weights,
                             fs_machine_code code) {
  const struct fs_body *body = walk->body;
  double cycles = 0;
  fs_each (piece, code) {
    fs_id from = fs_block_of(body, piece->from), to = fs_block_of(body, piece->to);
    if (from != FS_NONE && to != FS_NONE)
      cycles += fs_min(weights->frequency[from], weights->frequency[to]) * share_in(walk, to) *
                piece->instructions * FS_CYCLES_PER_COST;
  }
  fs_each (block, walk->blocks)
    for (fs_id id = fs_first_node(walk, *block); id < body->blocks[*block].end; id++)
      cycles +=
          weights->frequency[*block] * (delay_of(weights, body, id) + cycles_in_library(walk, id));
  return cycles;
}

static double *calls_to(struct comparison *comparison, fs_id unit) {
  if (fs_map_get(&comparison->callees, unit) == FS_NONE) {
    fs_map_put(&comparison->arena, &comparison->callees, unit, comparison->calls.count);
    fs_push(&comparison->arena, comparison->calls, 0);
  }
  return &comparison->calls.at[fs_map_get(&comparison->callees, unit)];
}

static double cycles_of_clone(struct comparison *comparison, const struct fs_clone *clone,
                              double longest_trips) {
  struct fs_body *body = fs_index(comparison->program, &comparison->arena, clone->function);
  const struct fs_walk *walk = fs_walk(body, NULL, (struct fs_seeds){0}, &comparison->arena);
  struct fs_weights weights = fs_weigh_plainly(walk, longest_trips);
  fs_each (call, clone->calls)
    *calls_to(comparison, fs_spec(&comparison->program->graph, call->request)->unit) +=
        weights.frequency[body->nodes[fs_node_of(body, call->instruction)].block];
  double cycles = cycles_of_code(walk, &weights, clone->size.code);
  fs_llvm_forget(comparison->program->llvm, clone->function);
  return cycles;
}

static double cycles_inlined(struct comparison *comparison, const struct fs_walk *walk,
                             const double *frequency, double entries, int depth);

/* Calls that the original makes and the clone does not were inlined. Their time is in the clone's,
 * so it must be in the original's too. */
static double cycles_of_calls(struct comparison *comparison, const struct fs_spec *request,
                              double calls, int depth) {
  struct fs_body *callee = comparison->program->bodies.at[request->unit];
  double *kept = calls_to(comparison, request->unit), inlined = fs_max(calls - *kept, 0),
         cycles = 0;
  *kept -= calls - inlined;
  if (inlined == 0 || callee->size_cost > FS_MOST_INLINE_COST || depth == FS_MOST_INLINE_ROUNDS)
    return 0;
  const struct fs_walk *walk =
      fs_walk(callee, NULL, fs_seeds_of(comparison->program, &comparison->arena, request),
              &comparison->arena);
  struct fs_weights weights = fs_weigh_plainly(walk, INFINITY);
  fs_each (block, walk->blocks)
    cycles += weights.frequency[*block] *
              fs_cycles_from(weights.body, callee, callee->blocks[*block].first);
  return inlined * cycles + cycles_inlined(comparison, walk, weights.frequency, inlined, depth + 1);
}

static double cycles_inlined(struct comparison *comparison, const struct fs_walk *walk,
                             const double *frequency, double entries, int depth) {
  const struct fs_graph *graph = &comparison->program->graph;
  double cycles = 0;
  fs_each (block, walk->blocks)
    for (fs_id id = fs_first_node(walk, *block); id < walk->body->blocks[*block].end; id++) {
      double calls = entries * frequency[*block];
      if (calls == 0 || !fs_is_real_call(&walk->body->nodes[id]))
        continue;
      if (walk->requests[id] != FS_NONE) {
        cycles += cycles_of_calls(comparison, fs_spec(graph, walk->requests[id]), calls, depth);
        continue;
      }
      struct fs_targets targets = fs_few_small_targets(comparison->hinter, walk->body, id);
      for (uint32_t i = 0; fs_is_checked_late(walk, id) && i < targets.count; i++)
        cycles += cycles_of_calls(comparison, fs_original(graph, targets.at[i]->unit),
                                  calls / targets.count, depth);
    }
  return cycles;
}

/* The share of the original's own time that the clone saves, on the binding's values. */
static double share_saved(struct fs_trials *trials, const struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  struct comparison comparison = {program, .hinter = &trials->analysis->hinter};
  const struct fs_walk *walk =
      fs_walk_with_late_checks(comparison.hinter, program, spec, &comparison.arena);
  struct fs_weights weights = fs_weigh_plainly(walk, INFINITY);
  double before = cycles_of_code(walk, &weights, trials->sizes[walk->body->unit].code);
  double after =
      cycles_of_clone(&comparison, fs_clone_of(trials, spec->id), fs_longest_trips(walk, weights));
  double inlined = cycles_inlined(&comparison, walk, weights.frequency, 1, 0);
  if (program->options->dump & FS_DUMP_ESTIMATE)
    (void)fprintf(stderr, "compare %s: %.4g cycles and %.4g in callees become %.4g\n",
                  fs_describe_spec(program, &comparison.arena, spec), before, inlined, after);
  fs_arena_free(&comparison.arena);
  return (before + inlined - after) / fs_max(before, FS_CYCLES_PER_COST);
}

/* With the entries that it turns away. */
static double cycles_of_guard(const struct fs_program *program, struct fs_spec spec) {
  spec.saved_cycles = 0;
  if (fs_region_of(program, spec.unit))
    fs_charge_guard(fs_region_of(program, spec.unit), &spec);
  return -spec.saved_cycles;
}

/* What was asked for is made at any price. A clone for a CPU runs other instructions, which a count
 * cannot weigh against the original's. */
static bool must_be_faster(const struct fs_program *program, const struct fs_spec *spec) {
  return !program->options->stress && !fs_serves_always(&program->graph, spec->id) &&
         !fs_unit_of(&program->graph, spec->id)->shrink_only &&
         !fs_binds_kind(spec->binding, FS_CPU);
}

int64_t fs_compare(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  const struct fs_body *host = fs_host_of(program, spec->unit);
  if (spec->refusal || !must_be_faster(program, spec))
    return 0;
  if (!trials->sizes[host->unit].compiled)
    return 0;
  double share = share_saved(trials, spec);
  double saved =
      (share > FS_RECOMPILATION_SHARE ? share * FS_COMPILED_SLACK : share) * spec->cycles -
      cycles_of_guard(program, *spec);
  spec->saved_cycles = fs_min(spec->saved_cycles, saved);
  double below = fs_promise_with_callees(&program->graph, spec, 0);
  if (saved + below < -FS_RECOMPILATION_SHARE * spec->cycles)
    spec->refusal = FS_REASON_SLOWER;
  return (int64_t)(host->node_count * FS_COMPARE_FUEL_SHARE);
}
