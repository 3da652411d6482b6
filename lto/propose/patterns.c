#include "lto/propose/patterns.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"

/* Whether an operand is an offset from a constant table that the walk has bound, or may read. */
static bool indexes_table(const struct fs_walk *walk, const struct fs_node *user, uint32_t operand,
                          int *steps) {
  fs_id address = user->operands[operand];
  LLVMValueRef constant =
      address != FS_NONE || walk->reads_tables ? fs_operand(walk, user, operand) : NULL;
  if (constant) {
    LLVMValueRef table = LLVMIsAGlobalVariable(fs_llvm_object(constant));
    return table && LLVMIsGlobalConstant(table);
  }
  if (address == FS_NONE || --*steps < 0)
    return false;
  const struct fs_node *node = &walk->body->nodes[address];
  if (node->opcode == LLVMGetElementPtr)
    return indexes_table(walk, node, 0, steps);
  for (uint32_t i = 0; node->opcode == LLVMPHI && i < node->operand_count; i++) {
    fs_id edge = fs_phi_edge(node, i);
    if (edge != FS_NONE && walk->body->edges.at[edge].from < node->block &&
        indexes_table(walk, node, i, steps))
      return true;
  }
  return false;
}

/* The loop as a region, which its back edges leave. */
static struct fs_region *shape_iteration(const struct fs_walk *walk, fs_id header) {
  struct fs_body *body = walk->body;
  struct fs_region *region = fs_new(walk->arena, struct fs_region, 1);
  *region = (struct fs_region){.body = body,
                               .unit = FS_NONE,
                               .iteration = true,
                               .start = body->blocks[header].first,
                               .covers = fs_new(walk->arena, bool, body->block_count)};
  while (body->nodes[region->start].opcode == LLVMPHI)
    region->start++;
  fs_each (block, walk->blocks)
    if (*block >= header && fs_in_loop(body, *block, header)) {
      region->covers[*block] = true;
      fs_push(walk->arena, region->blocks, *block);
    }
  return region;
}

/* Whether the iteration folds a load that the whole walk does not, and the loop may be unrolled. */
static bool reads_pattern(const struct fs_walk *iteration, const struct fs_walk *walk) {
  const struct fs_body *body = walk->body;
  fs_each_predecessor (from, body, iteration->blocks.at[0])
    if (iteration->region->covers[from] &&
        fs_llvm_loop_has(fs_terminator(body, from)->value, "llvm.loop.unroll.disable"))
      return false;
  fs_each (block, iteration->blocks)
    fs_each_walked (id, iteration, *block)
      if (body->nodes[id].opcode == LLVMLoad && iteration->values[id] && !walk->values[id])
        return true;
  return false;
}

/* What a phi of the header takes on the live edges from the loop, or from outside it; or null. */
static LLVMValueRef arriving(const struct fs_walk *from, const struct fs_node *phi, bool entering) {
  const struct fs_body *body = from->body;
  LLVMValueRef common = NULL;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    fs_id edge = fs_phi_edge(phi, i);
    if (edge == FS_NONE || !from->live_edges[edge] ||
        fs_in_loop(body, body->edges.at[edge].from, phi->block) == entering)
      continue;
    LLVMValueRef value = fs_operand(from, phi, i);
    if (!value || LLVMIsUndef(value) || (common && value != common))
      return NULL;
    common = value;
  }
  return common;
}

/* What holds in every iteration: the values from before the loop, and the memory at its header. */
static struct fs_seeds steady_seeds(const struct fs_walk *walk, const struct fs_region *region) {
  const struct fs_body *body = walk->body;
  struct fs_seeds seeds = {.tested_address = walk->tested_address};
  for (fs_id id = 0; id < body->blocks[body->nodes[region->start].block].first; id++)
    if (walk->values[id])
      fs_push(walk->arena, seeds.list, {body->nodes[id].value, .constant = walk->values[id]});
  struct fs_memory memory = fs_memory_before((struct fs_walk *)walk, region->start);
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (memory.known >> id & 1)
      fs_push(walk->arena, seeds.list,
              {cell->base, memory.values[id], true, true, cell->offset, cell->tag});
  }
  return seeds;
}

static bool goes_round(const struct fs_walk *iteration) {
  fs_each (edge, iteration->body->blocks[iteration->blocks.at[0]].incoming)
    if (iteration->live_edges[*edge])
      return true;
  return false;
}

static bool may_read_table(const struct fs_walk *walk, fs_id header, int64_t *work) {
  const struct fs_body *body = walk->body;
  for (fs_id block = header, end = fs_loop_end(body, header); block < end; block++) {
    ++*work;
    if (body->blocks[block].loop != header || !walk->live_blocks[block])
      continue;
    for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
      int steps = FS_MOST_EXPRESSION_DEPTH;
      if (body->nodes[id].opcode == LLVMLoad && !walk->values[id] &&
          indexes_table(walk, &body->nodes[id], 0, &steps))
        return true;
    }
  }
  return false;
}

fs_iterations fs_follow_pattern(const struct fs_walk *walk, fs_id header, int64_t *steps) {
  fs_iterations iterations = {0};
  if (!may_read_table(walk, header, steps))
    return iterations;
  struct fs_body *body = walk->body;
  *steps += body->node_count;
  const struct fs_region *region = shape_iteration(walk, header);
  struct fs_seeds seeds = steady_seeds(walk, region);
  uint32_t steady = seeds.list.count;
  int64_t copied = 0;
  for (const struct fs_walk *last = walk; last == walk || goes_round(last);) {
    seeds.list.count = steady;
    for (fs_id id = body->blocks[header].first; id < region->start; id++) {
      LLVMValueRef value = arriving(last, &body->nodes[id], last == walk);
      if (value)
        fs_push(walk->arena, seeds.list, {body->nodes[id].value, .constant = value});
    }
    fs_each (block, region->blocks)
      copied += body->blocks[*block].end - body->blocks[*block].first;
    if (seeds.list.count == steady || iterations.count == FS_MOST_PATTERN_TRIPS ||
        copied > FS_MOST_PEELED_INSTRUCTIONS)
      return (fs_iterations){0};
    last = fs_walk(body, region, seeds, walk->arena);
    *steps += last->steps + body->node_count / 16;
    fs_push(walk->arena, iterations, last);
    if (iterations.count == 1 && !reads_pattern(last, walk))
      return (fs_iterations){0};
  }
  return iterations;
}
