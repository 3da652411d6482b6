#include "lto/hints/sources.h"

#include "lto/hints/secrets.h"
#include "lto/ir/facts.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"
#include "lto/prove/walk.h"

/* Whether the phi picks between values set elsewhere, and is no loop's counter or start. */
static bool is_plain_choice(const struct fs_body *body, const struct fs_node *phi) {
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    const struct fs_node *incoming =
        phi->operands[i] == FS_NONE ? NULL : &body->nodes[phi->operands[i]];
    if (incoming &&
        (incoming->opcode == LLVMPHI || (incoming->pure && incoming->opcode != LLVMSelect)))
      return false;
  }
  return body->blocks[phi->block].loop != phi->block;
}

/* A vector keeps its size as the distance between two pointers. */
static bool is_length(const struct fs_body *body, const struct fs_node *node) {
  return node->opcode == LLVMSub && node->operands[0] != FS_NONE &&
         body->nodes[node->operands[0]].opcode == LLVMPtrToInt;
}

bool fs_is_clamp(const struct fs_node *node) {
  return node->opcode == LLVMCall && fs_is_scalar(LLVMTypeOf(node->value)) &&
         (fs_calls_named(node->value, "llvm.smin.") || fs_calls_named(node->value, "llvm.umin.") ||
          fs_calls_named(node->value, "llvm.smax.") || fs_calls_named(node->value, "llvm.umax."));
}

/* Whether the node is a select or a clamp of two variables. Its result may be steady even if one
 * operand varies. */
static bool picks(const struct fs_hinter *hinter, const struct fs_node *node) {
  return node->opcode == LLVMSelect || (hinter->profiled && node->want == FS_STRONG &&
                                        fs_is_clamp(node) && node->operands[1] != FS_NONE);
}

bool fs_is_source(const struct fs_hinter *hinter, const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  if (!node->want || (fs_is_repeatable(node) && !picks(hinter, node) && !is_length(body, node)) ||
      !fs_is_scalar(LLVMTypeOf(node->value)) || node->opcode == LLVMAlloca ||
      node->opcode == LLVMInvoke)
    return false;
  if ((id < body->parameter_count && !fs_may_bind_parameter(body, id)) ||
      (node->opcode == LLVMPHI && !is_plain_choice(body, node)))
    return false;
  return fs_may_bind(body->program, body->generic->values[id]) ||
         (fs_node_has_hint(hinter, body, id) && fs_is_public(hinter, body, id));
}

bool fs_is_worth_testing(struct fs_hinter *hinter, const struct fs_body *body, fs_id slot) {
  const struct fs_fact_kind *kind = fs_kind_of(body->program, slot);
  if (!kind->read)
    return kind->offer;
  return hinter->profiled ||
         (kind->likelihood &&
          kind->likelihood(hinter, body, fs_slot_at(body->program, slot), (fs_binding){0}) > 0);
}

bool fs_may_want_guard(struct fs_hinter *hinter, const struct fs_body *body) {
  if (!fs_may_hold_guard(body))
    return false;
  for (fs_id id = 0; id < body->node_count; id++)
    if (fs_is_source(hinter, body, id))
      return true;
  for (fs_id cell = 0; cell < body->cells.count; cell++)
    if (fs_has_hint(hinter, body->cells.at[cell].set) &&
        fs_is_public(hinter, body, fs_cell_slot(cell, false)))
      return true;
  fs_each (wanted, body->wanted)
    if (fs_is_worth_testing(hinter, body, wanted->slot))
      return true;
  return false;
}
