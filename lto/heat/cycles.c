#include "lto/heat/cycles.h"

#include "lto/core/tuning.h"

double fs_node_cycles(const struct fs_body_heat *heat, const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  double cycles =
      (heat->speed_costs ? heat->speed_costs[id] : node->size_cost) * FS_CYCLES_PER_COST;
  if (fs_is_choice(node))
    return node->opcode == LLVMSwitch ? FS_SWITCH_CYCLES : FS_BRANCH_CYCLES;
  if (fs_is_division(node))
    return fs_max(cycles, node->operands[1] == FS_NONE ? FS_MAGIC_DIVIDE_CYCLES : FS_DIVIDE_CYCLES);
  if (fs_is_real_call(node))
    return FS_CALL_CYCLES +
           (node->operands[fs_callee_operand(node)] == FS_NONE ? 0 : FS_INDIRECT_CYCLES);
  if (fs_length_operand(node) != FS_NONE && node->operands[fs_length_operand(node)] != FS_NONE)
    return FS_COPY_CALL_CYCLES;
  return node->opcode == LLVMMul ? fs_max(cycles, FS_MULTIPLY_CYCLES) : cycles;
}

double fs_cycles_from(const struct fs_body_heat *heat, const struct fs_body *body, fs_id first) {
  double cycles = 0;
  for (fs_id id = first; id < body->blocks[body->nodes[first].block].end; id++)
    cycles += fs_node_cycles(heat, body, id);
  return cycles;
}
