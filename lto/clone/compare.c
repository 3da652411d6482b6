#include "lto/clone/compare.h"

#include "lto/bridge/analysis.h"
#include "lto/bridge/vectors.h"
#include "lto/core/propose.h"
#include "lto/core/tuning.h"
#include "lto/facts/late_check.h"
#include "lto/guard/guard.h"
#include "lto/heat/cycles.h"
#include "lto/heat/plain.h"
#include "lto/ir/describe.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/prove/walk.h"

#include <stdio.h>

struct comparison {
  struct fs_program *program;
  const struct fs_heat *heat;
  bool measured; /* a profile has counted the branches */
  struct fs_arena arena;
  struct fs_map callees; /* unit -> index of `calls` */
  fs_vec(double) calls;  /* the clone's, per entry, that none of the original's accounts for yet */
};

/* A core is held up now by how many instructions it can issue, and now by its busiest units. */
static double cycles_of_work(struct fs_llvm_work work) {
  return (work.instructions * FS_CYCLES_PER_COST +
          fs_max(work.busiest_cycles, work.instructions * FS_CYCLES_PER_COST)) /
         2;
}

/* Whether the load reads a variable that its loop keeps in memory, and so waits for the last
 * store. */
static bool awaits_store(const struct fs_body *body, const struct fs_node *load) {
  fs_id loop = body->blocks[load->block].loop;
  if (load->opcode != LLVMLoad || loop == FS_NONE || fs_is_inside(body, load->operands[0], loop))
    return false;
  int steps = FS_MOST_SCANNED;
  fs_each_use (use, LLVMGetOperand(load->value, 0)) {
    if (--steps < 0)
      break;
    LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (store && LLVMGetOperandUse(store, 1) == use &&
        fs_is_inside(body, fs_node_of(body, store), loop))
      return true;
  }
  return false;
}

/* What an instruction takes beyond being one. */
static double delay_of(const struct fs_weights *weights, const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  if (awaits_store(body, node))
    return FS_FORWARDING_CYCLES;
  /* A constant divisor has become other instructions, which are counted. */
  bool slow = fs_is_division(node) ? node->operands[1] != FS_NONE
                                   : fs_is_real_call(node) ||
                                         (node->opcode == LLVMSwitch && node->operand_count > 4) ||
                                         fs_length_operand(node) != FS_NONE;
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

/* How often the code in a block runs, or that on the way from one block to another. */
static double frequency_of_piece(const struct fs_walk *walk, const struct fs_weights *weights,
                                 fs_id from, fs_id to) {
  double taken = 0, all = 0;
  bool joined = false;
  fs_each_edge (edge, &walk->body->blocks[from]) {
    double probability = walk->live_edges[edge] ? weights->body->probabilities[edge] : 0;
    all += probability;
    joined |= walk->body->edges.at[edge].to == to;
    taken += walk->body->edges.at[edge].to == to ? probability : 0;
  }
  double share = from != to && joined && all > 0 ? taken / all : 1;
  return fs_min(weights->frequency[from] * share, weights->frequency[to]);
}

/* Per entry. */
static double cycles_of_code(const struct fs_walk *walk, const struct fs_weights *weights,
                             fs_machine_code code) {
  const struct fs_body *body = walk->body;
  double cycles = 0;
  fs_each (piece, code) {
    fs_id from = fs_block_of(body, piece->from), to = fs_block_of(body, piece->to);
    if (from != FS_NONE && to != FS_NONE)
      cycles += frequency_of_piece(walk, weights, from, to) * share_in(walk, to) *
                cycles_of_work(piece->work);
  }
  fs_each (block, walk->blocks)
    fs_each_walked (id, walk, *block)
      cycles +=
          weights->frequency[*block] * (delay_of(weights, body, id) + cycles_in_library(walk, id));
  return cycles;
}

static double *calls_to(struct comparison *comparison, fs_id unit) {
  if (!fs_map_has(&comparison->callees, unit)) {
    fs_map_put(&comparison->arena, &comparison->callees, unit, comparison->calls.count);
    fs_push(&comparison->arena, comparison->calls, 0);
  }
  return &comparison->calls.at[fs_map_get(&comparison->callees, unit)];
}

static double cycles_of_clone(struct comparison *comparison, const struct fs_clone *clone,
                              struct fs_usual_trips original) {
  struct fs_body *body = fs_index(comparison->program, &comparison->arena, clone->function);
  const struct fs_walk *walk = fs_walk(body, NULL, (struct fs_seeds){0}, &comparison->arena);
  struct fs_weights weights =
      fs_weigh_plainly(comparison->heat, walk, comparison->measured, &original);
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
  struct fs_weights weights = fs_weigh_plainly(comparison->heat, walk, comparison->measured, NULL);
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
    fs_each_walked (id, walk, *block) {
      double calls = entries * frequency[*block];
      if (calls == 0 || !fs_is_real_call(&walk->body->nodes[id]))
        continue;
      if (walk->requests[id] != FS_NONE) {
        cycles += cycles_of_calls(comparison, fs_spec(graph, walk->requests[id]), calls, depth);
        continue;
      }
      struct fs_targets targets = fs_few_small_targets(comparison->heat->hinter, walk->body, id);
      for (uint32_t i = 0; fs_is_checked_late(walk, id) && i < targets.count; i++)
        cycles += cycles_of_calls(comparison, fs_original(graph, targets.at[i]->unit),
                                  calls / targets.count, depth);
    }
  return cycles;
}

static bool is_measured(const struct fs_trials *trials, const struct fs_spec *spec) {
  return fs_heat_of(&trials->analysis->heat, fs_host_of(trials->program, spec->unit))->profiled;
}

/* The share of the original's own time that the clone saves, on the binding's values. */
static double share_saved(struct fs_trials *trials, const struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  struct comparison comparison = {program, &trials->analysis->heat,
                                  .measured = is_measured(trials, spec)};
  const struct fs_walk *walk =
      fs_walk_with_late_checks(comparison.heat->hinter, program, spec, &comparison.arena);
  struct fs_weights weights = fs_weigh_plainly(comparison.heat, walk, comparison.measured, NULL);
  double before = cycles_of_code(walk, &weights, trials->sizes[walk->body->unit].code);
  double after =
      cycles_of_clone(&comparison, fs_clone_of(trials, spec->id), fs_usual_trips(walk, weights));
  double inlined = cycles_inlined(&comparison, walk, weights.frequency, 1, 0);
  if (program->options->dump & FS_DUMP_ESTIMATE)
    (void)fprintf(stderr, "compare %s: %.4g cycles and %.4g in callees become %.4g\n",
                  fs_describe_spec(program, &comparison.arena, spec), before, inlined, after);
  fs_arena_free(&comparison.arena);
  return (before + inlined - after) / fs_max(before, FS_CYCLES_PER_COST);
}

/* What was asked for is made at any price. A clone for a CPU runs other instructions, which a count
 * cannot weigh against the original's. */
static bool must_be_faster(const struct fs_program *program, const struct fs_spec *spec) {
  return !program->options->stress && !fs_serves_always(&program->graph, spec->id) &&
         !fs_unit_of(&program->graph, spec->id)->shrink_only &&
         !fs_binds_kind(spec->binding, FS_CPU);
}

void fs_compare(struct fs_trials *trials, struct fs_spec *spec) {
  struct fs_program *program = trials->program;
  const struct fs_body *host = fs_host_of(program, spec->unit);
  if (spec->refusal || !must_be_faster(program, spec) || !trials->sizes[host->unit].compiled)
    return;
  const struct fs_region *region = fs_region_of(program, spec->unit);
  double estimate = spec->saved_cycles;
  /* Guessed counts can dilute a gain or invent one, and a deferred original lacks its vector
   * loops. There the comparison only confirms the estimate. */
  bool exact = is_measured(trials, spec) && !fs_llvm_is_deferred(host->function);
  double share = share_saved(trials, spec);
  spec->saved_cycles =
      share * spec->cycles * (!exact && share > FS_RECOMPILATION_SHARE ? FS_GUESSED_SLACK : 1);
  if (region)
    fs_charge_guard(region, spec);
  if (!exact)
    spec->saved_cycles = fs_min(spec->saved_cycles, estimate);
  double below = fs_promise_with_callees(&program->graph, spec, 0);
  if (spec->saved_cycles + below < -FS_RECOMPILATION_SHARE * spec->cycles)
    spec->refusal = FS_REASON_SLOWER;
  else if (region && spec->saved_cycles + below <= spec->crowding_cycles)
    spec->refusal = FS_REASON_NO_GAIN;
}

/* Per entry of the host, in the blocks that no guard or clone has a part in. */
static double cycles_around(const struct fs_body *host, const double *frequency,
                            const bool *guarded, fs_machine_code code) {
  double cycles = 0;
  fs_each (piece, code) {
    fs_id from = piece->from ? fs_block_of(host, piece->from) : FS_NONE,
          to = piece->to ? fs_block_of(host, piece->to) : FS_NONE;
    if (from != FS_NONE && to != FS_NONE && !guarded[from] && !guarded[to])
      cycles += fs_min(frequency[from], frequency[to]) * cycles_of_work(piece->work);
  }
  return cycles;
}

void fs_charge_host(struct fs_trials *trials, const struct fs_body *host, fs_ids specs) {
  struct fs_program *program = trials->program;
  fs_scratch(scratch);
  const double *frequency = fs_frequency_of(trials->analysis, host);
  bool *guarded = fs_new(&scratch, bool, host->block_count);
  double served = 0;
  fs_each (id, specs) {
    const struct fs_spec *spec = fs_spec(&program->graph, *id);
    const struct fs_region *region = fs_region_of(program, spec->unit);
    served += region->frequency * fs_guard_hits(region, spec->binding);
    fs_each (block, region->blocks)
      guarded[*block] = true;
  }
  double before = cycles_around(host, frequency, guarded, trials->sizes[host->unit].code),
         after =
             cycles_around(host, frequency, guarded, fs_clone_of(trials, specs.at[0])->host_code);
  fs_each (id, specs) {
    struct fs_clone *clone = fs_clone_of(trials, *id);
    double lost = served > 0 ? fs_max(after - before, 0) / served : 0;
    fs_spec(&program->graph, *id)->saved_cycles -= lost - clone->host_cycles;
    clone->host_cycles = lost;
  }
}
