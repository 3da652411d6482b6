/* The original and the clone are compared on the same values: every saving is weighed by the block
 * frequencies under the binding. So a dead block saves bytes and no time, and a guessed trip count
 * is never set against a known one. Besides what folds, it prices what gets cheaper. */
#include "lto/propose/estimate.h"

#include "lto/core/tuning.h"
#include "lto/facts/late_check.h"
#include "lto/facts/stages.h"
#include "lto/guard/guard.h"
#include "lto/heat/cycles.h"
#include "lto/hints/hints.h"
#include "lto/ir/describe.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"
#include "lto/propose/patterns.h"
#include "lto/propose/savings.h"
#include "lto/propose/summarize.h"
#include "lto/propose/tuning.h"
#include "lto/prove/walk.h"

#include <stdio.h>

struct estimate {
  const struct fs_heat *heat;
  const struct fs_body *body;
  const struct fs_walk *walk;
  struct fs_weights weights;
  struct fs_arena *arena;
  double own_cycles;    /* of the original, per entry */
  double *saved;        /* by node: cycles, each time it runs */
  bool *gone;           /* by node: it folds away */
  double executed_cost; /* the size of the code that one entry runs */
  int64_t steps;        /* of the walks over patterns */

  struct loop {
    double size_cost;    /* of an iteration, inner loops included */
    double control_cost; /* the part of it that flattening removes */
    bool flat, holds_loop, holds_dependent;
    uint32_t peeled;      /* iterations, if it is laid out over a pattern */
    double peeled_saving; /* cycles, each time it is entered */
  } *loops;               /* by header */
};

static double cycles_of(const struct estimate *estimate, const struct fs_node *node) {
  return fs_node_cycles(estimate->weights.body, estimate->body,
                        (fs_id)(node - estimate->body->nodes));
}

/* Returns the size cost that the check adds. */
static double price_late_check(struct estimate *estimate, fs_id id) {
  struct fs_targets targets = fs_few_small_targets(estimate->heat->hinter, estimate->body, id);
  double size_cost = 0;
  for (uint32_t i = 0; i < targets.count; i++)
    size_cost += (double)targets.at[i]->size_cost;
  estimate->saved[id] =
      targets.count ? FS_INDIRECT_CYCLES + FS_CALL_CYCLES - FS_TARGET_TEST_CYCLES * targets.count
                    : -FS_TEST_CYCLES;
  return size_cost;
}

/* Returns the size cost of what is left of the block. */
static double price_block(struct estimate *estimate, fs_id block, double *control_cost) {
  const struct fs_walk *walk = estimate->walk;
  double size_cost = 0;
  fs_each_walked (id, walk, block) {
    const struct fs_node *node = &estimate->body->nodes[id];
    const struct fs_body *inlined = fs_inlined_by(walk, node);
    estimate->gone[id] = fs_folds_away(walk, id);
    estimate->saved[id] = estimate->gone[id] ? cycles_of(estimate, node)
                                             : fs_saving_of(walk, node, cycles_of(estimate, node));
    estimate->own_cycles += cycles_of(estimate, node) * estimate->weights.frequency[block];
    if (fs_is_checked_late(walk, id))
      size_cost += price_late_check(estimate, id);
    if (estimate->gone[id])
      continue;

    size_cost += inlined ? (double)inlined->size_cost : node->size_cost;
    *control_cost += estimate->weights.counts.steady[id] ? node->size_cost : 0;
  }
  return size_cost;
}

static double lay_out(struct estimate *estimate, const struct fs_heat *heat,
                      const struct fs_walk *walk);
static double saving_of_walk(const struct estimate *estimate, bool verbose);

/* A loop that reads a pattern costs and saves what its iterations do. */
static void price_pattern(struct estimate *estimate, fs_id header) {
  const struct fs_walk *walk = estimate->walk;
  if (walk->region && walk->region->iteration)
    return;
  fs_iterations iterations = fs_follow_pattern(walk, header, &estimate->steps);
  double size_cost = 0, saving = FS_LOOP_ENTRY_CYCLES;
  fs_each (iteration, iterations) {
    struct estimate part;
    size_cost += lay_out(&part, estimate->heat, *iteration);
    saving += saving_of_walk(&part, false);
  }
  struct loop *loop = &estimate->loops[header];
  if (!iterations.count || size_cost > FS_MOST_PEELED_COST)
    return;
  loop->size_cost = size_cost;
  loop->peeled = iterations.count;
  loop->peeled_saving = saving;
}

/* The outermost loop around the block that is laid out over a pattern, or FS_NONE. */
static fs_id pattern_around(const struct estimate *estimate, fs_id block) {
  fs_id outermost = FS_NONE;
  for (fs_id header = fs_loop_in(estimate->walk, block); header != FS_NONE;
       header = fs_outer_loop_in(estimate->walk, header))
    outermost = estimate->loops[header].peeled ? header : outermost;
  return outermost;
}

/* Decides which loops will be laid out flat, inner ones first. Returns the whole size cost. */
static double flatten(struct estimate *estimate) {
  const struct fs_walk *walk = estimate->walk;
  struct loop top = {0};
  fs_each (block, walk->blocks) {
    fs_id header = fs_loop_in(walk, *block);
    struct loop *loop = header == FS_NONE ? &top : &estimate->loops[header];
    double size_cost =
        walk->live_blocks[*block] ? price_block(estimate, *block, &loop->control_cost) : 0;
    loop->size_cost += size_cost;
    estimate->executed_cost += size_cost * fs_min(estimate->weights.frequency[*block], 1);
  }
  for (uint32_t i = walk->blocks.count; i-- > 0;) {
    fs_id header = walk->blocks.at[i];
    if (!walk->live_blocks[header] || fs_loop_in(walk, header) != header)
      continue;
    fs_id around = fs_outer_loop_in(walk, header);
    struct loop *loop = &estimate->loops[header],
                *outer = around == FS_NONE ? &top : &estimate->loops[around];
    double trips = estimate->weights.counts.trips[header],
           flat_cost = trips * (loop->size_cost - loop->control_cost);
    bool dependent = estimate->weights.counts.dependent[header];
    double most_cost = loop->holds_dependent ? FS_NEST_UNROLL_COST : FS_FULL_UNROLL_COST;
    loop->flat =
        trips > 0 && ((trips == 1 && !dependent) || (!loop->holds_loop && flat_cost <= most_cost));
    if (!loop->flat)
      price_pattern(estimate, header);
    outer->holds_dependent |= dependent;
    outer->size_cost += loop->flat ? flat_cost : loop->size_cost;
    outer->holds_loop |= !loop->flat || loop->holds_loop;
  }
  fs_each (header, walk->blocks)
    if (estimate->weights.counts.dependent[*header])
      estimate->loops[*header].flat &= estimate->loops[fs_outer_loop_in(walk, *header)].flat;
  return top.size_cost;
}

static double lay_out(struct estimate *estimate, const struct fs_heat *heat,
                      const struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  *estimate = (struct estimate){.heat = heat,
                                .body = body,
                                .walk = walk,
                                .weights = fs_weigh(heat, walk),
                                .arena = walk->arena,
                                .saved = fs_new(walk->arena, double, body->node_count),
                                .gone = fs_new(walk->arena, bool, body->node_count),
                                .loops = fs_new(walk->arena, struct loop, body->block_count)};
  return flatten(estimate);
}

struct fs_unrolling *fs_foresee_unrolling(const struct fs_heat *heat, const struct fs_walk *walk) {
  struct estimate estimate;
  struct fs_unrolling *unrolling =
      fs_new(walk->arena, struct fs_unrolling, walk->body->block_count);
  lay_out(&estimate, heat, walk);
  fs_each (header, walk->blocks) {
    const struct loop *loop = &estimate.loops[*header];
    bool counted =
        estimate.weights.counts.trips[*header] > 0 && !estimate.weights.counts.dependent[*header];
    unrolling[*header] = (struct fs_unrolling){
        .may = loop->flat || counted,
        .nest = loop->flat && loop->holds_dependent,
        .peeled = pattern_around(&estimate, *header) == *header ? loop->peeled : 0};
  }
  return unrolling;
}

static double saving_of_block(const struct estimate *estimate, fs_id block, bool verbose) {
  fs_id header = fs_loop_in(estimate->walk, block);
  bool flat = header != FS_NONE && estimate->loops[header].flat;
  bool counted = header != FS_NONE && estimate->weights.counts.trips[header] > 0 &&
                 !estimate->weights.counts.dependent[header];
  double frequency = estimate->weights.frequency[block];
  double total = block == header && (flat || counted)
                     ? FS_LOOP_ENTRY_CYCLES / estimate->weights.counts.trips[header]
                     : 0;
  fs_each_walked (id, estimate->walk, block) {
    const struct fs_node *node = &estimate->body->nodes[id];
    double saved = estimate->saved[id];
    if (flat && !estimate->gone[id] && !fs_is_real_call(node))
      saved += fs_max(cycles_of(estimate, node) - saved, 0) *
               (estimate->weights.counts.steady[id] ? 1 : FS_UNROLLED_SHARE);
    if (verbose && saved > 0) {
      char *text = LLVMPrintValueToString(node->value);
      (void)fprintf(stderr, "  saves %5.2f x %-10.4g%s\n", saved, frequency, text);
      LLVMDisposeMessage(text);
    }
    total += saved;
  }
  return total * frequency;
}

static double saving_of_walk(const struct estimate *estimate, bool verbose) {
  const struct fs_walk *walk = estimate->walk;
  double total = 0;
  fs_each (block, walk->blocks) {
    fs_id pattern = pattern_around(estimate, *block);
    if (walk->live_blocks[*block] && pattern == FS_NONE)
      total += saving_of_block(estimate, *block, verbose);
    else if (pattern == *block)
      total += estimate->loops[pattern].peeled_saving *
               estimate->weights.frequency[estimate->body->blocks[pattern].dominator];
  }
  return total;
}

/* The distinct constants of the binding that the loop's own instructions use. */
static uint32_t constants_used(const struct fs_walk *walk, fs_id header) {
  const struct fs_body *body = walk->body;
  fs_values used = {0};
  for (fs_id block = header, end = fs_loop_end(body, header); block < end; block++)
    for (fs_id id = body->blocks[block].first;
         walk->live_blocks[block] && body->blocks[block].loop == header &&
         id < body->blocks[block].end;
         id++)
      for (uint32_t i = 0; i < body->nodes[id].operand_count && used.count < FS_MOST_UNFORESEEN;
           i++) {
        fs_id operand = body->nodes[id].operands[i];
        bool is_new =
            operand != FS_NONE && walk->values[operand] && !body->generic->values[operand];
        fs_each (constant, used)
          is_new = is_new && *constant != walk->values[operand];
        if (is_new)
          fs_push(walk->arena, used, walk->values[operand]);
      }
  return used.count;
}

/* A constant can let LLVM vectorize a loop, or delete it, in ways that no rule here foresees. So a
 * hot loop that uses one is expected to gain a little, which gets its clone a trial. */
static double unforeseen_saving(const struct fs_analysis *analysis,
                                const struct estimate *estimate) {
  const struct fs_walk *walk = estimate->walk;
  const struct fs_body *body = estimate->body;
  double *own = fs_new(walk->arena, double, body->block_count),
         *in_run = fs_new(walk->arena, double, body->block_count), total = 0;
  fs_each (block, walk->blocks) {
    fs_id header = fs_loop_in(walk, *block);
    if (header == FS_NONE || !walk->live_blocks[*block])
      continue;
    own[header] += estimate->weights.frequency[*block] *
                   fs_cycles_from(estimate->weights.body, body, body->blocks[*block].first);
    in_run[header] += fs_block_cycles(analysis, body, *block);
  }
  double hot = estimate->weights.body->profiled ? FS_HOT_PROFILED_SHARE : FS_HOT_GUESSED_SHARE;
  fs_each (header, walk->blocks)
    if (in_run[*header] > hot * analysis->cycles)
      total += own[*header] * FS_UNFORESEEN_SHARE * constants_used(walk, *header);
  return total;
}

static void list_sites(struct estimate *estimate, struct fs_spec *spec) {
  const struct fs_walk *walk = estimate->walk;
  const struct fs_body *body = estimate->body;
  struct fs_graph *graph = &body->program->graph;
  fs_sites sites = {0}, displaced = {0};
  fs_each (block, walk->blocks)
    fs_each_walked (id, walk, *block) {
      fs_id generic = body->generic->requests[id];
      if (walk->requests[id] == FS_NONE)
        continue;
      fs_push(estimate->arena, sites, {walk->requests[id], estimate->weights.frequency[*block]});

      if (generic != FS_NONE)
        fs_push(estimate->arena, displaced, {generic, estimate->weights.frequency[*block]});
    }
  fs_displace_guards(estimate->walk, spec->binding, &displaced);
  fs_set_sites(graph, spec, sites, displaced);
}

int64_t fs_estimate(void *context, struct fs_spec *spec) {
  struct fs_analysis *analysis = context;
  struct fs_program *program = analysis->program;
  struct fs_body *body = fs_host_of(program, spec->unit);
  const struct fs_region *region = fs_region_of(program, spec->unit);
  bool verbose = program->options->dump & FS_DUMP_ESTIMATE;
  struct fs_arena scratch = {0}, *arena = &scratch;
  enum fs_reason refusal = region ? fs_judge_guard(region, spec->binding) : FS_REASON_ALLOWED;
  if (refusal) {
    spec->refusal = refusal;
    return 1;
  }

  if (verbose)
    (void)fprintf(stderr, "estimate %s\n", fs_describe_spec(program, arena, spec));

  struct estimate estimate;
  struct fs_walk *walk = fs_walk_with_late_checks(&analysis->hinter, program, spec, arena);
  double size_cost = lay_out(&estimate, &analysis->heat, walk);
  spec->bytes = FS_FRAME_BYTES + (int64_t)(size_cost * FS_EXPECTED_BYTES_PER_COST);
  if (estimate.walk->checked_late) /* the generic copy */
    spec->bytes +=
        (int64_t)((double)(region ? region->size_cost : body->size_cost) * FS_LEAST_BYTES_PER_COST);
  spec->cycles = estimate.own_cycles;
  spec->crowding_cycles =
      estimate.executed_cost * FS_EXPECTED_BYTES_PER_COST * FS_CROWDING_CYCLES_PER_BYTE +
      estimate.own_cycles * FS_RECOMPILATION_SHARE;
  double foreseen = saving_of_walk(&estimate, verbose),
         unforeseen = unforeseen_saving(analysis, &estimate);
  spec->saved_cycles += fs_max(foreseen, unforeseen);
  for (enum fs_kind kind = 0; kind < FS_KIND_COUNT; kind++)
    if (program->kinds[kind]->price && fs_binds_kind(spec->binding, kind))
      program->kinds[kind]->price(
          &(struct fs_pricing){spec, walk, estimate.weights, analysis->cpus});
  if (region) {
    spec->guard_bytes = fs_guard_bytes(region, spec->binding);
    fs_charge_guard(region, spec);
  }
  list_sites(&estimate, spec);
  if (verbose)
    (void)fprintf(stderr, "  in all: %.4g of %.4g cycles, %.4g of crowding, %lld bytes\n",
                  spec->saved_cycles, estimate.own_cycles, spec->crowding_cycles,
                  (long long)spec->bytes);

  /* Clearing the arrays is a small part of a step, but it is paid for the whole function. */
  int64_t fuel =
      FS_ESTIMATE_SETUP_FUEL + estimate.walk->steps + estimate.steps + body->node_count / 16;
  fs_arena_free(arena);
  return fuel;
}
