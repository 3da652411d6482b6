/* A value of the function, such as a parameter or a load, equals a constant. */
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/sources.h"
#include "lto/ir/describe.h"
#include "lto/legal/legal.h"
#include "lto/prove/walk.h"

static bool leaves_loop(const struct fs_body *body, fs_id id) {
  const struct fs_block *block = &body->blocks[id];
  fs_each_edge (edge, block)
    if (!fs_in_loop(body, body->edges.at[edge].to, block->loop))
      return true;
  return false;
}

static void want_for_call(struct fs_demand *demand, fs_id id) {
  const struct fs_node *node = &demand->body->nodes[id];
  fs_want_value(demand, node->operands[fs_callee_operand(node)], FS_STRONG);
  if (fs_length_operand(node) != FS_NONE)
    fs_want_value(demand, node->operands[fs_length_operand(node)], FS_STRONG);
  if (fs_calls_named(node->value, "llvm.powi."))
    fs_want_value(demand, node->operands[1], FS_STRONG);
  for (unsigned strings = fs_string_operands(demand->body, node); strings; strings &= strings - 1)
    fs_want_value(demand, node->operands[__builtin_ctz(strings)], FS_STRONG);
  struct fs_targets targets = fs_likely_targets(demand->hinter, demand->body, id);
  for (uint32_t i = 0; i < targets.count; i++)
    for (fs_id parameter = 0; parameter < targets.at[i]->parameter_count; parameter++)
      fs_want_value(demand, node->operands[parameter], targets.at[i]->nodes[parameter].want);
}

static void want_for_use(struct fs_demand *demand, fs_id id) {
  const struct fs_body *body = demand->body;
  const struct fs_node *node = &body->nodes[id];
  switch (node->opcode) {
  case LLVMBr:
  case LLVMSwitch:
    fs_want_value(demand, node->operands[0], leaves_loop(body, node->block) ? FS_STRONG : FS_WEAK);
    break;
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
    fs_want_value(demand, node->operands[1], FS_STRONG);
    fs_want_value(demand, node->operands[0], FS_WEAK);
    break;
  case LLVMMul:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
    fs_want_value(demand, node->operands[0], FS_WEAK);
    fs_want_value(demand, node->operands[1], FS_WEAK);
    break;
  case LLVMExtractElement:
  case LLVMInsertElement:
    fs_want_value(demand, node->operands[node->operand_count - 1], FS_STRONG);
    break;
  case LLVMSelect:
  case LLVMAlloca:
  case LLVMRet:
    if (node->operand_count)
      fs_want_value(demand, node->operands[0], FS_WEAK);
    break;
  case LLVMCall:
  case LLVMInvoke:
    want_for_call(demand, id);
    break;
  default:
    break;
  }
}

static void follow(struct fs_demand *demand) {
  for (fs_id id = demand->body->parameter_count; id < demand->body->node_count; id++)
    want_for_use(demand, id);
  fs_want_inputs(demand);
}

static void prove(struct fs_proof *proof) {
  for (fs_id i = 0; i < proof->callee->parameter_count; i++) {
    LLVMValueRef argument = fs_operand(proof->walk, proof->call, i);
    if (argument && proof->callee->nodes[i].want && fs_may_bind_parameter(proof->callee, i))
      fs_prove(proof, i, argument);
  }
}

static void offer_source(struct fs_offer *offer, fs_id id) {
  const struct fs_body *body = offer->region->body;
  if (id != FS_NONE && fs_is_source(offer->hinter, body, id))
    fs_offer(offer, id, body->generic->values[id]);
}

static void offer(struct fs_offer *offer) {
  const struct fs_region *region = offer->region;
  fs_each (input, region->inputs)
    offer_source(offer, *input);
  fs_each (id, region->derived)
    for (uint32_t i = 0; i < region->body->nodes[*id].operand_count; i++)
      offer_source(offer, region->body->nodes[*id].operands[i]);
}

static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  return site.values[slot.a];
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  fs_seed_node(seeds, slot.a, constant);
}

const struct fs_fact_kind fs_value_kind = {.follow = follow,
                                           .prove = prove,
                                           .offer = offer,
                                           .read = read,
                                           .assume = assume,
                                           .describe = fs_describe_node};
