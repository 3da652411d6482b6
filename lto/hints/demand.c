#include "lto/hints/demand.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/hints/hoisting.h"
#include "lto/hints/rules.h"
#include "lto/ir/cells.h"
#include "lto/prove/pointers.h"
#include "lto/prove/strings.h"

struct demand {
  const struct fs_hinter *hinter;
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

static void want_not_null(struct fs_body *body, fs_id node, unsigned level) {
  if (node < body->parameter_count && body->nodes[node].null_want < level)
    body->nodes[node].null_want = (uint8_t)level;
}

static void want_unshared(struct fs_body *body, LLVMValueRef pointer) {
  fs_id node = fs_node_of(body, fs_llvm_object(pointer));
  if (node < body->parameter_count && !fs_attribute(body->function, node + 1, "noalias"))
    body->nodes[node].wants_unshared = true;
}

static void want_for_hoisting(struct fs_body *body) {
  uint64_t pointers = 0;
  for (fs_id id = 0; id < fs_min(body->parameter_count, FS_MOST_POINTER_SLOTS); id++)
    if (body->loop_count && fs_is_pointer(body->nodes[id].value) &&
        !fs_attribute(body->function, id + 1, "noalias"))
      pointers |= (uint64_t)1 << id;
  for (fs_id header = 0; pointers && header < body->block_count; header++) {
    if (body->blocks[header].loop != header)
      continue;
    uint64_t used = fs_foresee_hoisting(body, header, pointers).parameters;
    for (; used; used &= used - 1)
      body->nodes[__builtin_ctzll(used)].wants_unshared = true;
  }
}

/* LLVM has moved the test itself out of any loop, but not what depends on it. */
static bool steers_loop(const struct fs_body *body, fs_id id, int *steps) {
  const struct fs_node *node = &body->nodes[id];
  if (body->blocks[node->block].loop != FS_NONE)
    return true;
  fs_each_use (use, node->value) {
    fs_id user = fs_node_of(body, LLVMGetUser(use));
    if (--*steps < 0)
      break;
    if (user != FS_NONE && (body->nodes[user].pure || fs_is_choice(&body->nodes[user])) &&
        steers_loop(body, user, steps))
      return true;
  }
  return false;
}

static void want_for_call(struct demand *demand, fs_id id) {
  const struct fs_node *node = &demand->body->nodes[id];
  want(demand, node->operands[fs_callee_operand(node)], FS_STRONG);
  if (fs_length_operand(node) != FS_NONE)
    want(demand, node->operands[fs_length_operand(node)], FS_STRONG);
  if (fs_calls_named(node->value, "llvm.powi."))
    want(demand, node->operands[1], FS_STRONG);
  for (unsigned strings = fs_string_operands(demand->body, node); strings; strings &= strings - 1)
    want(demand, node->operands[__builtin_ctz(strings)], FS_STRONG);
  struct fs_targets targets = fs_likely_targets(demand->hinter, demand->body, id);
  for (uint32_t i = 0; i < targets.count; i++)
    for (fs_id parameter = 0; parameter < targets.at[i]->parameter_count; parameter++) {
      const struct fs_node *wanting = &targets.at[i]->nodes[parameter];
      want(demand, node->operands[parameter], wanting->want);
      want_not_null(demand->body, node->operands[parameter], wanting->null_want);
      if (wanting->wants_unshared)
        want_unshared(demand->body, LLVMGetOperand(node->value, parameter));
    }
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
  case LLVMExtractElement:
  case LLVMInsertElement:
    want(demand, node->operands[node->operand_count - 1], FS_STRONG);
    break;
  case LLVMICmp:
    if (fs_is_null_test(node) && node->operands[0] < body->parameter_count)
      want_not_null(demand->body, node->operands[0],
                    steers_loop(body, id, &(int){FS_MOST_EXPRESSION_DEPTH}) ? FS_STRONG : FS_WEAK);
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

static bool is_worth_following(const struct fs_hinter *hinter, const struct fs_body *body,
                               struct fs_cell cell) {
  if (!cell.base)
    return false;
  /* A vector has no hints. It is followed from a caller's variable, as a wide one is passed. */
  if (!fs_is_scalar(cell.type))
    return fs_is_vector_of_numbers(cell.type) && cell.want == FS_STRONG &&
           cell.hops <= FS_MOST_CELL_HOPS &&
           (LLVMIsAArgument(cell.base) || LLVMIsAAllocaInst(cell.base));
  if (LLVMIsAGlobalVariable(cell.base))
    return !LLVMIsGlobalConstant(cell.base) && !LLVMIsThreadLocal(cell.base) &&
           cell.hops <= FS_MOST_GLOBAL_HOPS &&
           (body->unit == FS_NONE || fs_has_hint(hinter, cell.set));
  if (LLVMIsAConstant(cell.base) || cell.hops > FS_MOST_CELL_HOPS)
    return false;
  /* With no constant anywhere that could reach it, no caller has one to pass. */
  return body->unit == FS_NONE || LLVMIsAAllocaInst(cell.base) || fs_has_hint(hinter, cell.set) ||
         (LLVMIsAArgument(cell.base) && fs_may_be_constant(hinter, cell.set));
}

static fs_id add_cell(const struct fs_hinter *hinter, struct fs_body *body, struct fs_cell cell) {
  fs_id id = fs_find_cell(body, cell);
  if (id != FS_NONE || !is_worth_following(hinter, body, cell))
    return id;
  if (body->cells.count == FS_MOST_CELLS || body->block_count > FS_MOST_CELL_BLOCKS) {
    body->program->graph.limits_reached[FS_LIMIT_CELLS]++;
    return FS_NONE;
  }
  fs_push(body->arena, body->cells, cell);
  return body->cells.count - 1;
}

static void add_own_cell(const struct fs_hinter *hinter, struct fs_body *body, fs_id id) {
  struct fs_node *load = &body->nodes[id];
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(load->value, 0));
  struct fs_cell cell = {address.base,
                         address.offset,
                         LLVMTypeOf(load->value),
                         fs_tag_of(body, load),
                         fs_set_of(hinter->trace, body, id),
                         load->want,
                         0};
  load->cell = (uint8_t)(add_cell(hinter, body, cell) + 1);
}

/* A function follows only so many cells. Those with a hint come first, as a guard can use them. */
struct rank {
  uint8_t want;
  bool hinted;
};

static bool has_rank(const struct fs_hinter *hinter, uint8_t want, fs_id set, struct rank rank) {
  return want == rank.want && (!rank.hinted || fs_has_hint(hinter, set));
}

static void add_callee_cells(const struct fs_hinter *hinter, struct fs_body *body, fs_id id,
                             struct rank rank) {
  struct fs_targets targets = fs_likely_targets(hinter, body, id);
  for (uint32_t i = 0; i < targets.count; i++) {
    const struct fs_body *callee = targets.at[i];
    for (fs_id cell = 0, count = callee->cells.count; cell < count; cell++)
      if (has_rank(hinter, callee->cells.at[cell].want, callee->cells.at[cell].set, rank))
        add_cell(hinter, body,
                 fs_cell_at_call(body, body->nodes[id].value, callee, callee->cells.at[cell]));
  }
}

static void add_cells(const struct fs_hinter *hinter, struct fs_body *body, struct rank rank) {
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->opcode == LLVMLoad && !node->cell &&
        has_rank(hinter, node->want, fs_set_of(hinter->trace, body, id), rank) &&
        fs_is_plain_access(node))
      add_own_cell(hinter, body, id);
  }
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (fs_is_call(&body->nodes[id]))
      add_callee_cells(hinter, body, id, rank);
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

void fs_find_demand(const struct fs_hinter *hinter, struct fs_body *body) {
  static const struct rank ranks[] = {
      {FS_STRONG, true}, {FS_STRONG, false}, {FS_WEAK, true}, {FS_WEAK, false}};
  struct demand demand = {hinter, .body = body};
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    want_for_use(&demand, id);
  for (int round = 0; round < FS_MOST_CELL_HOPS && (!round || demand.raised.count); round++) {
    want_inputs(&demand);
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++)
      add_cells(hinter, body, ranks[i]);
    want_for_cells(&demand);
  }
  fs_arena_free(&demand.scratch);
}

static void start_demand(struct fs_body *body) {
  body->cells.count = 0;
  body->uses = (struct fs_map){0};
  for (fs_id id = 0; id < body->node_count; id++)
    body->nodes[id].want = body->nodes[id].null_want = body->nodes[id].cell = 0;
  fs_each (slot, body->program->graph.units.at[body->unit]->always_slots)
    body->nodes[*slot].want = FS_STRONG;
  want_for_hoisting(body);
}

void fs_find_all_demand(const struct fs_hinter *hinter, struct fs_program *program, fs_ids order) {
  fs_each (body, program->bodies)
    start_demand(*body);
  /* Callees first; and again, for those that call back up. */
  for (int pass = 0; pass < 2; pass++)
    for (uint32_t i = order.count; i-- > 0;)
      fs_find_demand(hinter, program->bodies.at[order.at[i]]);
}
