#include "lto/heat/plain.h"

#include "lto/bridge/analysis.h"
#include "lto/core/tuning.h"
#include "lto/heat/trips.h"
#include "lto/heat/weights.h"

#include <math.h>

/* What the loop's test counts by, which is how many of the source's iterations one of its own does
 * once it is unrolled or vectorized. */
static double stride_of(const struct fs_walk *walk, fs_id header) {
  const struct fs_body *body = walk->body;
  fs_id latch = FS_NONE;
  fs_each_predecessor (from, body, header)
    if (fs_in_loop(body, from, header))
      latch = from;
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

static bool enters_loop(const struct fs_body *body, fs_id from, fs_id edge) {
  fs_id to = body->edges.at[edge].to;
  if (body->blocks[to].loop != to && body->blocks[to].successors.count == 1)
    to = body->edges.at[body->blocks[to].successors.at[0]].to;
  return body->blocks[to].loop == to && !fs_in_loop(body, from, to);
}

/* Whether the block ends in the test that skips a loop of no iterations, `n > 0`. */
static bool tests_for_empty_loop(const struct fs_body *body, fs_id id) {
  const fs_id *edges = body->blocks[id].successors.at, test = fs_terminator(body, id)->operands[0];
  LLVMValueRef compare = test == FS_NONE ? NULL : LLVMIsAICmpInst(body->nodes[test].value);
  LLVMValueRef limit = compare ? LLVMIsAConstantInt(LLVMGetOperand(compare, 1)) : NULL;
  return limit && LLVMGetICmpPredicate(compare) >= LLVMIntSGT && fs_is_scalar(LLVMTypeOf(limit)) &&
         LLVMConstIntGetZExtValue(limit) <= 1 &&
         enters_loop(body, id, edges[0]) != enters_loop(body, id, edges[1]);
}

static void ask_llvm(const struct fs_body *body, fs_id id, bool measured, double *probabilities) {
  const struct fs_block *block = &body->blocks[id];
  double most = 0;
  for (unsigned i = 0; i < block->successors.count; i++) {
    double *probability = &probabilities[block->successors.at[i]];
    *probability += fs_llvm_probability(body->program->llvm, block->block, i);
    most = fmax(most, *probability);
  }
  if (measured || block->successors.count != 2 || most >= FS_FIRM_PROBABILITY)
    return;
  bool skips = tests_for_empty_loop(body, id);
  fs_each (edge, block->successors)
    probabilities[*edge] = !skips                         ? 0.5
                           : enters_loop(body, id, *edge) ? FS_FIRM_PROBABILITY
                                                          : 1 - FS_FIRM_PROBABILITY;
}

/* Gives a loop exit with no weights the odds of `trips`. LLVM drops those of merged branches. */
static void restore_exit(const struct fs_body *body, fs_id id, double trips,
                         double *probabilities) {
  const struct fs_block *block = &body->blocks[id];
  if (block->loop == FS_NONE || block->successors.count != 2 ||
      fs_has_weights(fs_terminator(body, id)->value))
    return;
  for (int side = 0; side < 2; side++)
    if (!fs_in_loop(body, body->edges.at[block->successors.at[side]].to, block->loop)) {
      probabilities[block->successors.at[side]] = 1 / trips;
      probabilities[block->successors.at[!side]] = 1 - 1 / trips;
    }
}

struct fs_weights fs_weigh_plainly(const struct fs_heat *all, const struct fs_walk *walk,
                                   bool measured, const struct fs_usual_trips *original) {
  const struct fs_body *body = walk->body;
  struct fs_body_heat *heat = fs_new(walk->arena, struct fs_body_heat, 1);
  double longest_trips = original ? original->longest : INFINITY;
  heat->plain = true;
  heat->profiled = measured;
  bool counted = measured && body->unit != FS_NONE; /* a clone has its counts as branch weights */
  heat->probabilities = counted ? fs_heat_of(all, body)->probabilities
                                : fs_new(walk->arena, double, body->edges.count);
  heat->trips = fs_new(walk->arena, struct fs_llvm_trips, body->block_count);
  heat->loops = fs_new(walk->arena, struct fs_loop_heat, body->block_count);
  fs_each (id, walk->blocks) {
    if (!walk->live_blocks[*id])
      continue;
    if (!counted)
      ask_llvm(body, *id, measured, heat->probabilities);
    if (measured && original && original->mean >= 1)
      restore_exit(body, *id, original->mean, heat->probabilities);
    if (body->blocks[*id].loop != *id)
      continue;
    if (body->loop_count <= FS_MOST_EVOLVED_LOOPS)
      heat->trips[*id] = fs_generic_trips(body, *id);
    if ((double)heat->trips[*id].known > fmax(longest_trips, FS_PLAIN_TRIPS))
      heat->trips[*id] = (struct fs_llvm_trips){0};
    double trips = FS_PLAIN_TRIPS / stride_of(walk, *id), most = (double)heat->trips[*id].most;
    /* A late check gives a counted loop a second exit, which leaves its count as only a bound. */
    bool was_counted = most > FS_PLAIN_TRIPS && most <= longest_trips && original;
    heat->loops[*id].guessed_trips = was_counted ? most
                                     : most > 0  ? fmin(trips, (most + 1) / 2)
                                                 : trips;
  }
  return fs_weigh_by(heat, walk);
}

struct fs_usual_trips fs_usual_trips(const struct fs_walk *walk, struct fs_weights weights) {
  const struct fs_body *body = walk->body;
  double longest = 0, iterations = 0, entries = 0;
  fs_each (id, walk->blocks) {
    longest =
        fmax(longest, fmax(weights.counts.trips[*id], (double)weights.body->trips[*id].known));
    if (fs_loop_in(walk, *id) != *id)
      continue;
    iterations += weights.frequency[*id];
    entries += weights.frequency[*id];
    fs_each (edge, body->blocks[*id].incoming)
      if (fs_in_loop(body, body->edges.at[*edge].from, *id))
        entries -=
            weights.frequency[body->edges.at[*edge].from] * weights.body->probabilities[*edge];
  }
  return (struct fs_usual_trips){longest, entries > 0 ? iterations / entries : 0};
}
