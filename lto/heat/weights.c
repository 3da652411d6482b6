#include "lto/heat/weights.h"

#include <math.h>

static LLVMValueRef weights_of(const struct fs_body *body, const struct fs_block *block,
                               const double *probabilities, struct fs_arena *arena) {
  static const char tag[] = "branch_weights";
  const double scale = 1 << 24;
  LLVMContextRef context = body->program->context;
  LLVMValueRef *operands = fs_new(arena, LLVMValueRef, block->successors.count + 1);
  uint32_t *cases = fs_new(arena, uint32_t, block->end_edge - block->first_edge); /* by edge */
  fs_each (edge, block->successors)
    cases[*edge - block->first_edge]++;
  operands[0] = LLVMMDStringInContext(context, tag, sizeof tag - 1);
  for (uint32_t i = 0; i < block->successors.count; i++) {
    fs_id edge = block->successors.at[i];
    double weight = fmax(scale * probabilities[edge] / cases[edge - block->first_edge], 1);
    operands[i + 1] = LLVMConstInt(LLVMInt32TypeInContext(context), (uint64_t)weight, false);
  }
  return LLVMMDNodeInContext(context, operands, block->successors.count + 1);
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
    LLVMSetMetadata(branch, fs_metadata_kind(branch, "prof"),
                    weights_of(body, &body->blocks[id], probabilities, arena));
  }
  return lent;
}

void fs_take_back_weights(fs_lent_weights lent) {
  fs_each (old, lent)
    LLVMSetMetadata(old->branch, fs_metadata_kind(old->branch, "prof"), old->weights);
}
