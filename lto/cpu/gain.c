#include "lto/cpu/cpu.h"

#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"
#include "lto/cpu/tuning.h"
#include "lto/legal/legal.h"

#include <stdio.h>
#include <string.h>

/* A block, or an iteration of the source's loop, as it is compiled for some target. */
struct price {
  unsigned lanes; /* iterations at a time; 0 if the loop vectorizer leaves the loop */
  double cost;    /* in the target's units */
  double size_cost;
};

struct comparison {
  struct price baseline, wide;
};

struct fs_block_costs {
  struct comparison block, loop; /* the latter if the block is a loop's header */
};

struct pricer {
  const struct fs_body *body;
  const char *features, *float_features;
  bool wide;
  struct fs_block_costs *costs; /* by block */
};

static bool is_float_arithmetic(LLVMValueRef instruction) {
  return fs_holds_floats(LLVMTypeOf(instruction)) &&
         (LLVMIsABinaryOperator(instruction) || fs_calls_named(instruction, "llvm.fmuladd.") ||
          fs_calls_named(instruction, "llvm.sqrt."));
}

/* A product of widened bytes that only feeds a partial sum is part of one dot product. */
static bool feeds_dot_product(LLVMValueRef instruction) {
  LLVMUseRef use = LLVMGetFirstUse(instruction);
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (!use || LLVMGetNextUse(use) ||
      (opcode != LLVMMul && opcode != LLVMSExt && opcode != LLVMZExt))
    return false;
  return fs_calls_named(LLVMGetUser(use), "llvm.vector.partial.reduce.") ||
         feeds_dot_product(LLVMGetUser(use));
}

/* LLVM prices the baseline's float arithmetic for the old CPUs that had only those features. Both
 * loops would run on the same new CPU, so such arithmetic gets the new CPU's price in both. */
static double cost_of(const struct pricer *pricer, LLVMValueRef instruction) {
  if (feeds_dot_product(instruction))
    return 0;
  if (fs_calls_named(instruction, "llvm.vector.partial.reduce."))
    return 1;
  return fs_llvm_cost_with(pricer->body->program->llvm, instruction,
                           is_float_arithmetic(instruction) ? pricer->float_features
                                                            : pricer->features);
}

static struct price *price_in(const struct pricer *pricer, struct comparison *comparison) {
  return pricer->wide ? &comparison->wide : &comparison->baseline;
}

static void add_block(const struct pricer *pricer, LLVMBasicBlockRef block, struct price *price) {
  fs_each_instruction (instruction, block) {
    double cost = cost_of(pricer, instruction);
    price->cost += cost / fs_max(price->lanes, 1);
    price->size_cost += cost > 0;
  }
}

static void price_vector_loop(void *context, struct fs_llvm_vector_loop loop) {
  const struct pricer *pricer = context;
  fs_id header = fs_block_of(pricer->body, loop.header);
  if (header == FS_NONE)
    return;
  struct price *price = price_in(pricer, &pricer->costs[header].loop);
  price->lanes = loop.lanes;
  for (size_t i = 0; i < loop.block_count; i++)
    add_block(pricer, loop.blocks[i], price);
}

static void price_packed_block(void *context, LLVMBasicBlockRef block, LLVMBasicBlockRef packed) {
  const struct pricer *pricer = context;
  fs_id id = fs_block_of(pricer->body, block);
  if (id != FS_NONE)
    add_block(pricer, packed, price_in(pricer, &pricer->costs[id].block));
}

static void try_vectorizers(struct pricer pricer) {
  struct fs_llvm *llvm = pricer.body->program->llvm;
  fs_llvm_try_vectorizer(llvm, pricer.body->function, pricer.features, price_vector_loop, &pricer);
  fs_llvm_try_packing(llvm, pricer.body->function, pricer.features, price_packed_block, &pricer);
}

/* By block; null if the body has no loop that waits. */
static const struct fs_block_costs *costs_of(struct fs_cpus *cpus, const struct fs_body *body,
                                             enum fs_cpu cpu, const double *frequency) {
  struct fs_program *program = cpus->program;
  struct fs_block_costs *costs = cpus->block_costs[body->unit][cpu];
  if (costs || !fs_llvm_is_deferred(body->function))
    return costs;
  costs = cpus->block_costs[body->unit][cpu] =
      fs_new(&program->arena, struct fs_block_costs, body->block_count);
  const char *own = fs_setting_of(body->function, "target-features"),
             *exact = fs_features_for(&program->arena, body->function, cpu, false),
             *wide = fs_features_for(&program->arena, body->function, cpu, fs_may_gain_fma(body));
  try_vectorizers((struct pricer){body, wide, wide, true, costs});
  try_vectorizers((struct pricer){body, own, exact, false, costs});
  for (fs_id block = 0; block < body->block_count; block++) {
    fs_id header = body->blocks[block].loop;
    if (header != FS_NONE && !costs[header].loop.baseline.lanes && frequency[header] > 0)
      costs[header].loop.baseline.cost +=
          costs[block].block.baseline.cost * frequency[block] / frequency[header];
  }
  return costs;
}

/* The bytes that an iteration moves to or from beyond the cache, as far as that shows. */
static double streamed_bytes(const struct fs_body *body, fs_id header, double known_trips) {
  double all = 0, of_large_arrays = 0;
  for (fs_id id = body->blocks[header].first; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    LLVMValueRef pointer = fs_accessed_pointer(node->value);
    if (body->blocks[node->block].loop != header || !pointer)
      continue;
    double bytes = (double)fs_bytes_of(body->program, fs_accessed_type(node->value));
    LLVMValueRef array = LLVMIsAGlobalVariable(fs_llvm_object(pointer));
    all += bytes;
    if (array && fs_bytes_of(body->program, LLVMGlobalGetValueType(array)) > FS_CACHE_BYTES)
      of_large_arrays += bytes;
  }
  if (known_trips > 0 && all * known_trips > FS_CACHE_BYTES)
    return all;
  return of_large_arrays;
}

static double entries_of(const struct fs_body *body, struct fs_weights weights, fs_id header) {
  double entries = 0;
  fs_each (edge, body->blocks[header].incoming)
    if (!fs_in_loop(body, body->edges.at[*edge].from, header))
      entries += weights.frequency[body->edges.at[*edge].from] * weights.body->probabilities[*edge];
  return entries;
}

/* The loop's count, if anything but a guess gives one; else 0. */
static double known_trips_of(const struct fs_body *body, struct fs_weights weights, fs_id header) {
  const struct fs_body_heat *heat = weights.body;
  double entries = entries_of(body, weights, header);
  if (weights.counts.trips[header] > 0)
    return weights.counts.trips[header];
  if (heat->trips[header].known)
    return (double)heat->trips[header].known;
  if (heat->profiled && entries > 0)
    return weights.frequency[header] / entries;
  return (double)heat->loops[header].likely_trips;
}

/* In cycles for each entry of the walk. */
static double saving_of_loop(const struct fs_body *body, struct fs_weights weights, fs_id header,
                             struct comparison costs) {
  double trips = known_trips_of(body, weights, header),
         most_trips = trips > 0 ? trips : (double)weights.body->trips[header].most;
  double least_cycles = streamed_bytes(body, header, trips) * FS_MEMORY_CYCLES_PER_BYTE;
  double before = fs_max(costs.baseline.cost * FS_CYCLES_PER_COST, least_cycles),
         after = fs_max(costs.wide.cost * FS_CYCLES_PER_COST, least_cycles);
  /* The vectorizer fits a loop to a count that it knows. */
  bool fitted = weights.body->trips[header].known || weights.counts.trips[header] > 0;
  bool gains = after <= before * FS_CPU_MOST_COST_RATIO &&
               (most_trips == 0 ||
                most_trips >= costs.wide.lanes * (fitted ? 1 : FS_CPU_LEAST_VECTOR_TRIPS));
  double iterations = weights.frequency[header] * (trips > 0 ? 1 : FS_CPU_GUESSED_LANES);
  if (body->program->options->dump & FS_DUMP_ESTIMATE)
    (void)fprintf(stderr,
                  "  loop %u: %.3g cycles by %u, on the CPU %.3g by %u, %g trips, x %.4g%s\n",
                  header, before, costs.baseline.lanes, after, costs.wide.lanes, most_trips,
                  iterations, gains ? "" : ": no clear gain");
  return (gains ? (before - after) * iterations : 0) -
         (fitted ? 0 : entries_of(body, weights, header) * FS_CPU_ENTRY_CYCLES);
}

/* In the target's units, for one run of a block whose loop is not widened. */
static double saving_of_packing(const struct fs_body *body, fs_id block, struct comparison costs) {
  bool gains = costs.wide.cost <= costs.baseline.cost * FS_CPU_MOST_COST_RATIO &&
               costs.baseline.cost - costs.wide.cost >= FS_CPU_LEAST_PACKED_COST;
  if ((body->program->options->dump & FS_DUMP_ESTIMATE) &&
      costs.baseline.cost - costs.wide.cost >= FS_CPU_LEAST_PACKED_COST)
    (void)fprintf(stderr, "  block %u: cost %g, on the CPU %g%s\n", block, costs.baseline.cost,
                  costs.wide.cost, gains ? "" : ": no clear gain");
  return gains ? costs.baseline.cost - costs.wide.cost : 0;
}

static double saving_of_instructions(const struct fs_cpus *cpus, const struct fs_walk *walk,
                                     fs_id block, enum fs_cpu cpu) {
  double cost = 0;
  fs_each_walked (id, walk, block)
    cost += walk->values[id] ? 0 : fs_cost_saved_by(cpus, walk->body, id, cpu);
  return cost;
}

static bool is_widened(const struct fs_body *body, fs_id id) {
  return id != FS_NONE &&
         (body->nodes[id].opcode == LLVMSExt || body->nodes[id].opcode == LLVMZExt ||
          body->nodes[id].opcode == LLVMAShr);
}

/* Vectors multiply narrow numbers much faster than wide ones. The costs are those of the whole
 * function, but a region's clone gets a factor that was widened earlier as a plain wide number. */
static bool hides_narrow_factor(const struct fs_walk *walk, fs_id block) {
  const struct fs_body *body = walk->body;
  for (fs_id id = fs_first_node(walk, block); walk->region && id < body->blocks[block].end; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode != LLVMMul || !is_widened(body, node->operands[0]) ||
        !is_widened(body, node->operands[1]))
      continue;
    for (uint32_t i = 0; i < 2; i++)
      if (!walk->values[node->operands[i]] && !fs_in_region(walk->region, node->operands[i]))
        return true;
  }
  return false;
}

enum fs_cpu fs_cpu_in(const struct fs_program *program, fs_binding binding) {
  fs_id newest = FS_NONE;
  fs_each_of_kind (fact, binding, FS_CPU) {
    fs_id cpu = fs_slot_at(program, fact->slot).b;
    newest = newest == FS_NONE ? cpu : fs_max(newest, cpu);
  }
  return newest == FS_NONE ? FS_CPU_COUNT : (enum fs_cpu)newest;
}

void fs_price_cpu(struct fs_cpus *cpus, const struct fs_walk *walk, struct fs_weights weights,
                  struct fs_spec *spec) {
  const struct fs_body *body = walk->body;
  enum fs_cpu cpu = fs_cpu_in(cpus->program, spec->binding);
  const struct fs_block_costs *costs = costs_of(cpus, body, cpu, weights.body->frequency);
  double saved_by_vectors = 0;
  fs_each (block, walk->blocks) {
    fs_id header = fs_loop_in(walk, *block);
    bool widens = costs && header != FS_NONE && costs[header].loop.wide.lanes;
    if (!walk->live_blocks[*block] || hides_narrow_factor(walk, *block) ||
        (widens && header != *block))
      continue;
    if (widens) {
      saved_by_vectors += saving_of_loop(body, weights, header, costs[header].loop);
      spec->bytes += (int64_t)(costs[header].loop.wide.size_cost * FS_EXPECTED_BYTES_PER_COST);
      continue;
    }
    double cycles_per_cost = weights.frequency[*block] * FS_CYCLES_PER_COST,
           scalar = saving_of_instructions(cpus, walk, *block, cpu);
    bool whole = fs_first_node(walk, *block) == body->blocks[*block].first;
    double packed = costs && whole ? saving_of_packing(body, *block, costs[*block].block) : 0;
    spec->saved_cycles += scalar * cycles_per_cost;
    saved_by_vectors += fs_max(packed - scalar, 0) * cycles_per_cost;
  }
  spec->saved_cycles += fs_max(saved_by_vectors, 0);
  if (saved_by_vectors > 0)
    fs_set_add(&cpus->program->arena, &cpus->widened, spec->id);
}

void fs_retarget(const struct fs_cpus *cpus, const struct fs_spec *spec, LLVMValueRef clone,
                 bool fma) {
  const struct fs_program *program = cpus->program;
  enum fs_cpu cpu = fs_cpu_in(program, spec->binding);
  fs_scratch(scratch);
  const char *features = fs_features_for(&scratch, clone, cpu, fma);
  /* A clone that is made for its scalar instructions leaves its loops as narrow as they were. */
  if (fs_architecture_for(cpu) == FS_X86_64 && !program->options->stress &&
      !fs_map_has(&cpus->widened, spec->id))
    features = fs_format(&scratch, "%s,+prefer-128-bit", features);
  fs_llvm_forget(program->llvm, clone);
  LLVMAddTargetDependentFunctionAttr(clone, "target-features", features);
}
