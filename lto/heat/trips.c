#include "lto/heat/trips.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/hints/sources.h"
#include "lto/ir/body.h"

typedef LLVMValueRef constant_finder(const void *context, LLVMValueRef value);

struct run {
  constant_finder *constant_of;
  const void *context; /* for `constant_of` */
  const struct fs_walk *walk;
  const struct fs_block *header;
  LLVMValueRef *counters; /* the header's phis, in this iteration */
  uint32_t counter_count;
};

static LLVMValueRef bound_value(const void *context, LLVMValueRef value) {
  const struct fs_walk *walk = context;
  fs_id node = fs_node_of(walk->body, value);
  return node == FS_NONE ? NULL : walk->values[node];
}

static LLVMValueRef in_this_iteration(const void *context, fs_id node) {
  const struct run *run = context;
  fs_id counter = node - run->header->first;
  return counter < run->counter_count
             ? run->counters[counter]
             : run->constant_of(run->context, run->walk->body->nodes[node].value);
}

static LLVMValueRef evaluate(const struct run *run, const struct fs_node *user, uint32_t operand) {
  return fs_evaluate(run->walk->body, user, operand, in_this_iteration, run);
}

/* Gives the counters what flows in from outside the loop, or from its last iteration. */
static void advance(struct run *run, bool entering) {
  const struct fs_body *body = run->walk->body;
  LLVMValueRef next[run->counter_count + 1];
  for (uint32_t i = 0; i < run->counter_count; i++) {
    const struct fs_node *phi = &body->nodes[run->header->first + i];
    next[i] = NULL;
    for (uint32_t j = 0; j < phi->operand_count && (entering || run->counters[i]); j++) {
      fs_id edge = fs_phi_edge(phi, j);
      if (edge != FS_NONE && run->walk->live_edges[edge] &&
          fs_in_loop(body, body->edges.at[edge].from, phi->block) != entering)
        next[i] = evaluate(run, phi, j);
    }
  }
  for (uint32_t i = 0; i < run->counter_count; i++)
    run->counters[i] = next[i];
}

static uint64_t run_to_exit(struct run *run, fs_id header, const struct fs_node *branch) {
  const struct fs_body *body = run->walk->body;
  if (branch->opcode != LLVMBr || branch->operand_count == 1)
    return 0;
  advance(run, true);
  for (uint64_t trips = 1; trips <= FS_MOST_SIMULATED_TRIPS; trips++) {
    LLVMValueRef condition = evaluate(run, branch, 0);
    if (!condition || !LLVMIsAConstantInt(condition))
      return 0;
    if (!fs_in_loop(body, fs_block_of(body, fs_llvm_successor_for(branch->value, condition)),
                    header))
      return trips;
    advance(run, false);
  }
  return 0;
}

fs_id fs_live_latch(const struct fs_walk *walk, fs_id header) {
  const struct fs_body *body = walk->body;
  fs_each (edge, body->blocks[header].incoming)
    if (walk->live_edges[*edge] && fs_in_loop(body, body->edges.at[*edge].from, header))
      return body->edges.at[*edge].from;
  return FS_NONE;
}

/* Where scalar evolution cannot see the bound, it gives the range of the counter's type. */
static uint64_t credible(uint64_t trips) {
  return trips > FS_MOST_CREDIBLE_TRIPS ? 0 : trips;
}

struct fs_llvm_trips fs_generic_trips(const struct fs_body *body, fs_id header) {
  struct fs_llvm_trips trips =
      fs_llvm_trips(body->program->llvm, body->blocks[header].block, NULL, NULL);
  trips.known = credible(trips.known);
  return trips;
}

static uint64_t count_trips(const struct fs_walk *walk, fs_id header, struct fs_llvm_trips generic,
                            constant_finder *constant_of, const void *context) {
  const struct fs_body *body = walk->body;
  const struct fs_block *block = &body->blocks[header];
  fs_id latch = fs_live_latch(walk, header);
  if (latch == FS_NONE)
    return 1;
  uint64_t trips =
      generic.counted
          ? credible(fs_llvm_trips(body->program->llvm, block->block, constant_of, context).known)
          : 0;
  if (trips)
    return trips;

  struct run run = {.walk = walk, .constant_of = constant_of, .context = context, .header = block};
  while (body->nodes[block->first + run.counter_count].opcode == LLVMPHI)
    run.counter_count++;
  run.counters = fs_new(walk->arena, LLVMValueRef, run.counter_count);
  trips = run_to_exit(&run, header, fs_terminator(body, latch));
  return trips || latch == header ? trips : run_to_exit(&run, header, fs_terminator(body, header));
}

uint64_t fs_count_trips(const struct fs_walk *walk, fs_id header, struct fs_llvm_trips generic) {
  return count_trips(walk, header, generic, bound_value, walk);
}

struct hinted_body {
  struct fs_hinter *hinter;
  const struct fs_body *body;
};

static LLVMValueRef median_hint(const void *context, LLVMValueRef value) {
  const struct hinted_body *hinted = context;
  const struct fs_body *body = hinted->body;
  fs_id node = fs_node_of(body, value);
  struct fs_hint hint = node == FS_NONE || !fs_is_source(hinted->hinter, body, node)
                            ? (struct fs_hint){0}
                            : fs_hint_for(hinted->hinter, body, node);
  fs_ranking positive = {0};
  fs_each (seen, hint.values) {
    LLVMValueRef number = LLVMIsAConstantInt(body->program->constants.at[seen->value]);
    if (number && LLVMConstIntGetSExtValue(number) > 0 && hint.confidence == 1)
      fs_push(body->arena, positive, {(double)LLVMConstIntGetSExtValue(number), seen->value});
  }
  fs_sort(positive, fs_by_rank);
  return positive.count ? body->program->constants.at[positive.at[(positive.count - 1) / 2].id]
                        : NULL;
}

uint64_t fs_likely_trips(struct fs_hinter *hinter, const struct fs_body *body, fs_id header,
                         struct fs_llvm_trips generic) {
  if (generic.known || !body->generic)
    return generic.known;
  return count_trips(body->generic, header, generic, median_hint,
                     &(struct hinted_body){hinter, body});
}
