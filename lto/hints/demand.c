#include "lto/hints/demand.h"

#include "lto/bridge/values.h"
#include "lto/ir/facts.h"

void fs_want_value(struct fs_demand *demand, fs_id node, unsigned level) {
  if (node == FS_NONE || demand->body->nodes[node].want >= level)
    return;
  demand->body->nodes[node].want = (uint8_t)level;
  fs_push(&demand->scratch, demand->raised, node);
}

void fs_want_inputs(struct fs_demand *demand) {
  while (demand->raised.count) {
    const struct fs_node *node = &demand->body->nodes[fs_pop(demand->raised)];
    /* A load is constant if its address is, and points into a constant table. */
    unsigned level = node->opcode == LLVMLoad ? FS_WEAK : node->want;
    if (node->pure || node->opcode == LLVMPHI || node->opcode == LLVMLoad)
      for (uint32_t i = 0; i < node->operand_count; i++)
        fs_want_value(demand, node->operands[i], level);
  }
}

void fs_want(struct fs_body *body, struct fs_slot slot, unsigned level) {
  fs_id id = fs_slot_id(body->program, slot);
  fs_each (wanted, body->wanted)
    if (wanted->slot == id) {
      wanted->want = (uint8_t)fs_max(wanted->want, level);
      return;
    }
  if (body->wanted.count < FS_MOST_WANTED)
    fs_push(body->arena, body->wanted, {id, (uint8_t)level});
}

unsigned fs_want_of(const struct fs_body *body, fs_id slot) {
  fs_each (wanted, body->wanted)
    if (wanted->slot == slot)
      return wanted->want;
  if (fs_slot_cell(body, slot))
    return fs_slot_cell(body, slot)->want;
  return fs_slot_kind(slot) == FS_VALUE ? body->nodes[slot].want : FS_STRONG;
}

/* What a callee wants to know of a parameter, its caller wants of the parameter that it passes. */
static void want_for_callee(struct fs_body *body, LLVMValueRef call, const struct fs_body *callee) {
  for (uint32_t i = 0; i < callee->wanted.count; i++) {
    struct fs_wanted wanted = callee->wanted.at[i];
    struct fs_slot slot = fs_slot_at(body->program, wanted.slot);
    if (slot.a >= callee->parameter_count || !fs_kind_of(body->program, wanted.slot)->prove)
      continue;
    slot.a = fs_node_of(body, fs_llvm_object(LLVMGetOperand(call, slot.a)));
    if (fs_kind_of(body->program, wanted.slot)->relates_nodes) {
      fs_id other = slot.b < callee->parameter_count
                        ? fs_node_of(body, fs_llvm_object(LLVMGetOperand(call, slot.b)))
                        : FS_NONE;
      if (other >= body->parameter_count || other == slot.a)
        continue;
      slot.b = other;
    }
    if (slot.a < body->parameter_count)
      fs_want(body, slot, wanted.want);
  }
}

void fs_find_demand(const struct fs_hinter *hinter, struct fs_body *body) {
  struct fs_demand demand = {hinter, .body = body};
  for (int kind = 0; kind < FS_KIND_COUNT; kind++)
    if (body->program->kinds[kind]->follow)
      body->program->kinds[kind]->follow(&demand);
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    if (!fs_is_real_call(&body->nodes[id]))
      continue;
    struct fs_targets targets = fs_likely_targets(hinter, body, id);
    for (uint32_t i = 0; i < targets.count; i++)
      want_for_callee(body, body->nodes[id].value, targets.at[i]);
  }
  fs_arena_free(&demand.scratch);
}

static void start_demand(const struct fs_hinter *hinter, struct fs_body *body) {
  struct fs_demand demand = {hinter, .body = body};
  body->cells.count = body->wanted.count = 0;
  body->uses = (struct fs_map){0};
  for (fs_id id = 0; id < body->node_count; id++)
    body->nodes[id].want = body->nodes[id].cell = 0;
  fs_each (slot, fs_body_unit(body)->always_slots)
    body->nodes[*slot].want = FS_STRONG;
  for (int kind = 0; kind < FS_KIND_COUNT; kind++)
    if (body->program->kinds[kind]->want)
      body->program->kinds[kind]->want(&demand);
  fs_want_inputs(&demand);
  fs_arena_free(&demand.scratch);
}

void fs_find_all_demand(const struct fs_hinter *hinter, struct fs_program *program, fs_ids order) {
  fs_each (body, program->bodies)
    start_demand(hinter, *body);
  /* Callees first; and again, for those that call back up. */
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t i = order.count; i-- > 0;)
      fs_find_demand(hinter, program->bodies.at[order.at[i]]);
}
