#include "lto/heat/nests.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/heat/trips.h"

#include <math.h>

struct counter {
  const struct fs_walk *walk;
  const struct fs_llvm_trips *generic;
  struct fs_loop_counts counts;
  int steps_left;
  double stride; /* of the last counter that was found determined */
};

static bool is_steady_operand(const struct counter *counter, const struct fs_node *node,
                              uint32_t index) {
  return fs_operand(counter->walk, node, index) ||
         (node->operands[index] != FS_NONE && counter->counts.steady[node->operands[index]]);
}

static bool is_live_operand(const struct fs_walk *walk, const struct fs_node *phi, uint32_t index) {
  return fs_phi_edge(phi, index) != FS_NONE && walk->live_edges[fs_phi_edge(phi, index)];
}

/* The constant that a phi's operand changes it by, or null. */
static LLVMValueRef step_of(const struct fs_walk *walk, fs_id phi, uint32_t index) {
  fs_id next = walk->body->nodes[phi].operands[index];
  const struct fs_node *step = next == FS_NONE ? NULL : &walk->body->nodes[next];
  return step && step->pure && step->operand_count == 2 && step->operands[0] == phi
             ? fs_operand(walk, step, 1)
             : NULL;
}

static bool is_steady_phi(const struct counter *counter, fs_id id, fs_id loop) {
  const struct fs_node *phi = &counter->walk->body->nodes[id];
  bool counts = false, all_steady = true;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    counts |= step_of(counter->walk, id, i) != NULL;
    all_steady &= !is_live_operand(counter->walk, phi, i) || is_steady_operand(counter, phi, i);
  }
  return phi->block == loop ? counts : all_steady;
}

/* Whether the node is constant in each copy of a flattened loop. A stepping pointer counts too,
 * since its steps become constant offsets. */
static bool is_steady(const struct counter *counter, fs_id id, fs_id loop) {
  const struct fs_body *body = counter->walk->body;
  const struct fs_node *node = &body->nodes[id];
  if (node->opcode == LLVMPHI)
    return is_steady_phi(counter, id, loop);
  if (!node->pure && !fs_is_choice(node))
    return false;
  uint32_t count = fs_is_choice(node) ? 1 : node->operand_count;
  bool varies = false;
  for (uint32_t i = 0; i < count; i++) {
    bool invariant_base =
        node->opcode == LLVMGetElementPtr && !i && node->operands[0] < body->blocks[loop].first;
    if (!invariant_base && !is_steady_operand(counter, node, i))
      return false;
    varies |= node->operands[i] != FS_NONE && counter->counts.steady[node->operands[i]];
  }
  return varies;
}

/* Whether an operand in the loop follows from its own counters and those of the loops around it. */
static bool is_determined(struct counter *counter, const struct fs_node *user, uint32_t index,
                          fs_id loop) {
  fs_id id = user->operands[index];
  if (is_steady_operand(counter, user, index))
    return true;
  if (id == FS_NONE || counter->steps_left-- <= 0)
    return false;
  const struct fs_node *node = &counter->walk->body->nodes[id];
  bool counts = node->opcode == LLVMPHI && node->block == loop;
  for (uint32_t i = 0; (counts || node->pure) && i < node->operand_count; i++) {
    LLVMValueRef step = counts ? step_of(counter->walk, id, i) : NULL;
    if (step && LLVMIsAConstantInt(step) && !fs_is_pointer(node->value) &&
        fs_is_scalar(LLVMTypeOf(step)))
      counter->stride = fs_max(fabs((double)LLVMConstIntGetSExtValue(step)), 1);
    if (!step &&
        !(counts ? !is_live_operand(counter->walk, node, i) || is_steady_operand(counter, node, i)
                 : is_determined(counter, node, i, loop)))
      return false;
  }
  return counts || node->pure;
}

static void count_loop(struct counter *counter, fs_id header) {
  const struct fs_walk *walk = counter->walk;
  fs_id outer = fs_outer_loop_in(walk, header), latch = fs_live_latch(walk, header);
  if (counter->generic[header].known)
    return;
  counter->counts.trips[header] = (double)fs_count_trips(walk, header, counter->generic[header]);
  double outer_trips = outer == FS_NONE ? 0 : counter->counts.trips[outer];
  if (counter->counts.trips[header] > 0 || outer_trips <= 1 ||
      outer_trips > FS_MOST_SIMULATED_TRIPS)
    return;
  const struct fs_node *branch = fs_terminator(walk->body, latch);
  counter->steps_left = FS_MOST_EXPRESSION_DEPTH;
  counter->stride = 1;
  if (fs_is_choice(branch) && is_determined(counter, branch, 0, header)) {
    counter->counts.dependent[header] = true;
    counter->counts.trips[header] = fs_max(outer_trips / 2 / counter->stride, 1);
    if (counter->generic[header].most)
      counter->counts.trips[header] =
          fs_min(counter->counts.trips[header], (double)(counter->generic[header].most + 1) / 2);
  }
}

struct fs_loop_counts fs_count_loops(const struct fs_walk *walk,
                                     const struct fs_llvm_trips *generic) {
  const struct fs_body *body = walk->body;
  struct counter counter = {walk, generic,
                            .counts = {fs_new(walk->arena, double, body->block_count),
                                       fs_new(walk->arena, bool, body->block_count),
                                       fs_new(walk->arena, bool, body->node_count)}};
  fs_each (block, walk->blocks) {
    fs_id loop = fs_loop_in(walk, *block);
    if (!walk->live_blocks[*block] || loop == FS_NONE)
      continue;
    if (loop == *block)
      count_loop(&counter, loop);
    for (fs_id id = body->blocks[*block].first;
         counter.counts.trips[loop] > 0 && id < body->blocks[*block].end; id++)
      counter.counts.steady[id] = !walk->values[id] && is_steady(&counter, id, loop);
  }
  return counter.counts;
}
