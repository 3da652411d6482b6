#include "lto/heat/plain.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/heat/trips.h"

#include <math.h>

/* What the loop's test counts by, which is how many of the source's iterations one of its own does
 * once it is unrolled or vectorized. */
static double stride_of(const struct fs_walk *walk, fs_id header) {
  const struct fs_body *body = walk->body;
  fs_id latch = FS_NONE;
  fs_each (edge, body->blocks[header].incoming)
    if (fs_in_loop(body, body->edges.at[*edge].from, header))
      latch = body->edges.at[*edge].from;
  const struct fs_node *branch = fs_terminator(body, latch);
  if (!fs_is_choice(branch) || branch->operands[0] == FS_NONE)
    return 1;
  const struct fs_node *test = &body->nodes[branch->operands[0]];
  for (uint32_t i = 0; test->opcode == LLVMICmp && i < test->operand_count; i++) {
    const struct fs_node *next =
        test->operands[i] == FS_NONE ? NULL : &body->nodes[test->operands[i]];
    if (!next || next->opcode != LLVMAdd || next->operands[0] == FS_NONE)
      continue;
    const struct fs_node *counter = &body->nodes[next->operands[0]];
    LLVMValueRef step = fs_operand(walk, next, 1);
    if (counter->opcode == LLVMPHI && counter->block == header && step &&
        LLVMIsAConstantInt(step) && fs_is_scalar(LLVMTypeOf(step)))
      return fmax(fabs((double)LLVMConstIntGetSExtValue(step)), 1);
  }
  return 1;
}

static void split_evenly(const struct fs_body *body, fs_id id, double *probabilities) {
  const struct fs_block *block = &body->blocks[id];
  double most = 0;
  for (unsigned i = 0; i < block->successors.count; i++) {
    double *probability = &probabilities[block->successors.at[i]];
    *probability += fs_llvm_probability(body->program->llvm, block->block, i);
    most = fmax(most, *probability);
  }
  if (block->successors.count == 2 && most < FS_FIRM_PROBABILITY)
    probabilities[block->successors.at[0]] = probabilities[block->successors.at[1]] = 0.5;
}

struct fs_weights fs_weigh_plainly(const struct fs_walk *walk, double longest_trips) {
  const struct fs_body *body = walk->body;
  struct fs_body_heat *heat = fs_new(walk->arena, struct fs_body_heat, 1);
  heat->plain = true;
  heat->probabilities = fs_new(walk->arena, double, body->edges.count);
  heat->trips = fs_new(walk->arena, struct fs_llvm_trips, body->block_count);
  heat->loops = fs_new(walk->arena, struct fs_loop_heat, body->block_count);
  fs_each (id, walk->blocks) {
    if (!walk->live_blocks[*id])
      continue;
    split_evenly(body, *id, heat->probabilities);
    if (body->blocks[*id].loop != *id)
      continue;
    if (body->loop_count <= FS_MOST_EVOLVED_LOOPS)
      heat->trips[*id] = fs_generic_trips(body, *id);
    if ((double)heat->trips[*id].known > fmax(longest_trips, FS_PLAIN_TRIPS))
      heat->trips[*id] = (struct fs_llvm_trips){0};
    double trips = FS_PLAIN_TRIPS / stride_of(walk, *id), most = (double)heat->trips[*id].most;
    heat->loops[*id].guessed_trips = most > 0 ? fmin(trips, (most + 1) / 2) : trips;
  }
  return fs_weigh_by(heat, walk);
}

double fs_longest_trips(const struct fs_walk *walk, struct fs_weights weights) {
  double longest = 0;
  fs_each (id, walk->blocks)
    longest =
        fmax(longest, fmax(weights.counts.trips[*id], (double)weights.body->trips[*id].known));
  return longest;
}
