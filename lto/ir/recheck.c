#include "lto/ir/recheck.h"

#include "lto/core/tuning.h"
#include "lto/ir/legality.h"

static bool is_worth_checking(const struct fs_walk *walk, fs_id id) {
  const struct fs_node *load = &walk->body->nodes[id];
  if (!load->cell || walk->values[id] || load->want != FS_STRONG ||
      !(walk->settled >> (load->cell - 1) & 1))
    return false;
  LLVMValueRef constant = walk->entry.values[load->cell - 1];
  return !LLVMIsAConstantFP(constant) && !fs_is_ambiguous_address(walk->body->program, constant);
}

/* The cells that the code itself assigns are meant to change. */
static uint64_t assigned_by(const struct fs_body *body, const struct fs_node *store,
                            uint64_t cells) {
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(store->value, 1));
  uint64_t assigned = 0;
  for (uint64_t rest = cells; rest; rest &= rest - 1) {
    const struct fs_cell *cell = &body->cells.at[__builtin_ctzll(rest)];
    assigned |= cell->base == address.base && cell->offset == address.offset ? rest & -rest : 0;
  }
  return assigned;
}

static uint64_t cells_to_hope_for(const struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  uint64_t hoped = 0, assigned = 0;
  int64_t size_cost = 0;
  bool after_load = false;
  fs_each (block, walk->blocks)
    for (fs_id id = fs_first_node(walk, *block); id < body->blocks[*block].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (!fs_may_fork(node, after_load))
        return 0;
      after_load |= node->cell != 0;
      size_cost += node->size_cost;
      if (!walk->live_blocks[*block])
        continue;
      if (is_worth_checking(walk, id))
        hoped |= (uint64_t)1 << (node->cell - 1);
      if (node->opcode == LLVMStore)
        assigned |= assigned_by(body, node, walk->settled);
    }
  return size_cost <= FS_MOST_RECHECKED_COST ? hoped & ~assigned : 0;
}

const struct fs_walk *fs_hope(const struct fs_walk *walk, struct fs_seeds seeds) {
  bool shrink_only =
      fs_has(walk->body->function, "optsize") || fs_has(walk->body->function, "minsize");
  seeds.hoped = walk->settled && !shrink_only ? cells_to_hope_for(walk) : 0;
  if (!seeds.hoped)
    return walk;
  struct fs_walk *hopeful = fs_walk(walk->body, walk->region, seeds, walk->arena);
  hopeful->steps += walk->steps;
  return hopeful;
}

void fs_insert_rechecks(const struct fs_walk *walk) {
  fs_values loads = {0}, constants = {0};
  for (fs_id id = 0; id < walk->body->node_count; id++)
    if (fs_is_rechecked(walk, id) && walk->values[id]) {
      fs_push(walk->arena, loads, walk->body->nodes[id].value);
      fs_push(walk->arena, constants, walk->values[id]);
    }
  if (loads.count)
    fs_llvm_fork(loads.at, constants.at, loads.count);
}
