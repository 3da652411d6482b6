/* Demand: the values and memory cells whose being constant could be worth something. It flows
 * backwards, from the instructions that a constant makes cheaper to their inputs, and from callees
 * to their callers. Bindings hold nothing else, so calls that differ elsewhere stay alike. */
#include "lto/core/tuning.h"
#include "lto/hints/hints.h"
#include "lto/ir/legality.h"
#include "lto/prove/effects.h"

struct demand {
  struct fs_body *body;
  struct fs_arena scratch;
  fs_ids raised; /* nodes whose inputs have yet to hear */
};

static void want(struct demand *demand, fs_id node, unsigned level) {
  if (node == FS_NONE || demand->body->nodes[node].want >= level)
    return;
  demand->body->nodes[node].want = (uint8_t)level;
  fs_push(&demand->scratch, demand->raised, node);
}

static void want_inputs(struct demand *demand) {
  while (demand->raised.count) {
    const struct fs_node *node = &demand->body->nodes[fs_pop(demand->raised)];
    /* A load is constant if its address is, and points into a constant table. */
    unsigned level = node->opcode == LLVMLoad ? FS_WEAK : node->want;
    if (node->pure || node->opcode == LLVMPHI || node->opcode == LLVMLoad)
      for (uint32_t i = 0; i < node->operand_count; i++)
        want(demand, node->operands[i], level);
  }
}

static bool leaves_loop(const struct fs_body *body, fs_id id) {
  const struct fs_block *block = &body->blocks[id];
  for (fs_id edge = block->first_edge; edge < block->end_edge; edge++)
    if (!fs_in_loop(body, body->edges.at[edge].to, block->loop))
      return true;
  return false;
}

static void want_for_call(struct demand *demand, fs_id id) {
  const struct fs_node *node = &demand->body->nodes[id];
  want(demand, node->operands[fs_callee_operand(node)], FS_STRONG);
  if (fs_length_operand(node) != FS_NONE)
    want(demand, node->operands[fs_length_operand(node)], FS_STRONG);
  struct fs_targets targets = fs_likely_targets(demand->body, id);
  for (uint32_t i = 0; i < targets.count; i++)
    for (fs_id parameter = 0; parameter < targets.at[i]->parameter_count; parameter++)
      want(demand, node->operands[parameter], targets.at[i]->nodes[parameter].want);
}

static void want_for_use(struct demand *demand, fs_id id) {
  const struct fs_body *body = demand->body;
  const struct fs_node *node = &body->nodes[id];
  switch (node->opcode) {
  case LLVMBr:
  case LLVMSwitch:
    want(demand, node->operands[0], leaves_loop(body, node->block) ? FS_STRONG : FS_WEAK);
    break;
  case LLVMUDiv:
  case LLVMSDiv:
  case LLVMURem:
  case LLVMSRem:
    want(demand, node->operands[1], FS_STRONG);
    want(demand, node->operands[0], FS_WEAK);
    break;
  case LLVMMul:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMFMul:
  case LLVMFDiv:
    want(demand, node->operands[0], FS_WEAK);
    want(demand, node->operands[1], FS_WEAK);
    break;
  case LLVMSelect:
  case LLVMAlloca:
  case LLVMRet:
    if (node->operand_count)
      want(demand, node->operands[0], FS_WEAK);
    break;
  case LLVMCall:
  case LLVMInvoke:
    want_for_call(demand, id);
    break;
  default:
    break;
  }
}

fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key) {
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (cell->base == key.base && cell->offset == key.offset && cell->type == key.type &&
        cell->tag == key.tag)
      return id;
  }
  return FS_NONE;
}

static bool is_worth_following(const struct fs_body *body, struct fs_cell cell) {
  if (!cell.base || !fs_is_scalar(cell.type))
    return false;
  if (LLVMIsAGlobalVariable(cell.base))
    return !LLVMIsGlobalConstant(cell.base) && !LLVMIsThreadLocal(cell.base) &&
           cell.hops <= FS_MOST_GLOBAL_HOPS &&
           (body->unit == FS_NONE || fs_has_hint(body->program, cell.flow));
  if (LLVMIsAConstant(cell.base) || cell.hops > FS_MOST_CELL_HOPS)
    return false;
  /* With no constant anywhere that could reach it, no caller has one to pass. */
  return body->unit == FS_NONE || LLVMIsAAllocaInst(cell.base) ||
         fs_has_hint(body->program, cell.flow) ||
         (LLVMIsAArgument(cell.base) && fs_may_be_constant(body->program, cell.flow));
}

static fs_id add_cell(struct fs_body *body, struct fs_cell cell) {
  fs_id id = fs_find_cell(body, cell);
  if (id != FS_NONE || !is_worth_following(body, cell))
    return id;
  if (body->cells.count == FS_MOST_CELLS || body->block_count > FS_MOST_CELL_BLOCKS) {
    body->program->graph.limits_reached[FS_LIMIT_CELLS]++;
    return FS_NONE;
  }
  fs_push(body->arena, body->cells, cell);
  return body->cells.count - 1;
}

struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell) {
  fs_id base = fs_node_of(callee, cell.base);
  if (base < callee->parameter_count) {
    struct fs_llvm_address address =
        fs_llvm_address(caller->program->llvm, LLVMGetOperand(call, base));
    cell.base = address.base;
    cell.offset += address.offset;
  } else if (base != FS_NONE) {
    cell.base = NULL;
  }
  cell.tag = fs_portable_tag(cell.tag);
  cell.hops++;
  return cell;
}

static void add_own_cell(struct fs_body *body, fs_id id) {
  struct fs_node *load = &body->nodes[id];
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(load->value, 0));
  struct fs_cell cell = {address.base,
                         address.offset,
                         LLVMTypeOf(load->value),
                         fs_tag_of(body, load),
                         fs_flow_of(body, id),
                         load->want,
                         0};
  load->cell = (uint8_t)(add_cell(body, cell) + 1);
}

/* A function follows only so many cells. Those with a hint come first, as a guard can use them. */
struct rank {
  uint8_t want;
  bool hinted;
};

static bool has_rank(const struct fs_body *body, uint8_t want, fs_id flow, struct rank rank) {
  return want == rank.want && (!rank.hinted || fs_has_hint(body->program, flow));
}

static void add_callee_cells(struct fs_body *body, fs_id id, struct rank rank) {
  struct fs_targets targets = fs_likely_targets(body, id);
  for (uint32_t i = 0; i < targets.count; i++) {
    const struct fs_body *callee = targets.at[i];
    for (fs_id cell = 0, count = callee->cells.count; cell < count; cell++)
      if (has_rank(body, callee->cells.at[cell].want, callee->cells.at[cell].flow, rank))
        add_cell(body,
                 fs_cell_at_call(body, body->nodes[id].value, callee, callee->cells.at[cell]));
  }
}

static void add_cells(struct fs_body *body, struct rank rank) {
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode == LLVMLoad && !node->cell &&
        has_rank(body, node->want, fs_flow_of(body, id), rank) && fs_is_plain_access(node))
      add_own_cell(body, id);
  }
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (fs_is_call(&body->nodes[id]))
      add_callee_cells(body, id, rank);
}

/* What is stored to a cell is wanted as much as the cell is, and so is the cell's address. */
static void want_for_cells(struct demand *demand) {
  const struct fs_body *body = demand->body;
  fs_each (cell, body->cells)
    want(demand, fs_node_of(body, cell->base), FS_WEAK);
  for (fs_id id = body->parameter_count; body->cells.count && id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode != LLVMStore)
      continue;
    struct fs_llvm_address address =
        fs_llvm_address(body->program->llvm, LLVMGetOperand(node->value, 1));
    fs_each (cell, body->cells)
      if (cell->base == address.base && cell->offset == address.offset)
        want(demand, node->operands[0], cell->want);
  }
}

void fs_find_demand(struct fs_body *body) {
  static const struct rank ranks[] = {
      {FS_STRONG, true}, {FS_STRONG, false}, {FS_WEAK, true}, {FS_WEAK, false}};
  struct demand demand = {.body = body};
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    want_for_use(&demand, id);
  for (int round = 0; round < FS_MOST_CELL_HOPS && (!round || demand.raised.count); round++) {
    want_inputs(&demand);
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++)
      add_cells(body, ranks[i]);
    want_for_cells(&demand);
  }
  fs_arena_free(&demand.scratch);
}
