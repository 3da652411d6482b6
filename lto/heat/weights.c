#include "lto/heat/weights.h"

#include <math.h>

void fs_set_weights(LLVMValueRef branch, const uint64_t *weights, uint32_t count) {
  static const char tag[] = "branch_weights";
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(branch));
  fs_scratch(scratch);
  LLVMValueRef *operands = fs_new(&scratch, LLVMValueRef, count + 1);
  operands[0] = LLVMMDStringInContext(context, tag, sizeof tag - 1);
  for (uint32_t i = 0; i < count; i++)
    operands[i + 1] = LLVMConstInt(LLVMInt32TypeInContext(context), weights[i], false);
  LLVMSetMetadata(branch, fs_metadata_kind(branch, "prof"),
                  LLVMMDNodeInContext(context, operands, count + 1));
}

/* By successor. The cases of a switch that share an edge share its probability. */
static const uint64_t *weights_of(const struct fs_block *block, const double *probabilities,
                                  struct fs_arena *arena) {
  const double scale = 1 << 24;
  uint64_t *weights = fs_new(arena, uint64_t, block->successors.count);
  uint32_t *cases = fs_new(arena, uint32_t, block->end_edge - block->first_edge); /* by edge */
  fs_each (edge, block->successors)
    cases[*edge - block->first_edge]++;
  for (uint32_t i = 0; i < block->successors.count; i++) {
    fs_id edge = block->successors.at[i];
    weights[i] = (uint64_t)fmax(scale * probabilities[edge] / cases[edge - block->first_edge], 1);
  }
  return weights;
}

fs_lent_weights fs_lend_weights(const struct fs_heat *heat, const struct fs_body *body,
                                struct fs_arena *arena) {
  fs_lent_weights lent = {0};
  if (fs_counted_visits(heat->counts, body, 0) <= 0)
    return lent;
  const double *probabilities = fs_heat_of(heat, body)->probabilities;
  for (fs_id id = 0; id < body->block_count; id++) {
    if (!fs_is_choice(fs_terminator(body, id)) || fs_counted_visits(heat->counts, body, id) <= 0)
      continue;
    LLVMValueRef branch = fs_terminator(body, id)->value;
    fs_push(arena, lent, {branch, LLVMGetMetadata(branch, fs_metadata_kind(branch, "prof"))});
    fs_set_weights(branch, weights_of(&body->blocks[id], probabilities, arena),
                   body->blocks[id].successors.count);
  }
  return lent;
}

void fs_take_back_weights(fs_lent_weights lent) {
  fs_each (old, lent)
    LLVMSetMetadata(old->branch, fs_metadata_kind(old->branch, "prof"), old->weights);
}
