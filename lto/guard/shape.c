#include "lto/guard/guard.h"

#include "lto/bridge/values.h"
#include "lto/legal/legal.h"

static int by_id(const void *a, const void *b) {
  return fs_order(*(const fs_id *)a, *(const fs_id *)b);
}

static struct fs_region *begin(struct fs_body *body, fs_id start, struct fs_arena *arena) {
  struct fs_region *region = fs_new(arena, struct fs_region, 1);
  *region = (struct fs_region){.body = body,
                               .unit = FS_NONE,
                               .start = start,
                               .covers = fs_new(arena, bool, body->block_count)};
  region->covers[body->nodes[start].block] = true;
  fs_push(arena, region->blocks, body->nodes[start].block);
  return region;
}

static void cover(struct fs_region *region, fs_id block, struct fs_arena *arena) {
  if (!region->covers[block])
    fs_push(arena, region->blocks, block);
  region->covers[block] = true;
}

static void finish(struct fs_region *region) {
  fs_sort_items(region->blocks.at + 1, region->blocks.count - 1, sizeof(fs_id), by_id);
  fs_each_in_region (id, region)
    region->size_cost += region->body->nodes[id].size_cost;
}

/* All that the start reaches; null if it reaches itself, or jumps into the middle of a cycle. */
static struct fs_region *shape_tail(struct fs_body *body, fs_id start, struct fs_arena *arena) {
  fs_id first = body->nodes[start].block;
  if (body->blocks[first].loop != FS_NONE)
    return NULL;
  struct fs_region *region = begin(body, start, arena);
  region->tail = true;
  for (uint32_t i = 0; i < region->blocks.count; i++) {
    const struct fs_block *block = &body->blocks[region->blocks.at[i]];
    fs_each_edge (edge, block) {
      if (body->edges.at[edge].to <= first)
        return NULL;
      cover(region, body->edges.at[edge].to, arena);
    }
  }
  finish(region);
  return region;
}

static bool may_hold(const struct fs_body *body, fs_id first, fs_id block) {
  uint8_t opcode = fs_terminator(body, block)->opcode;
  return fs_dominates(body, first, block) && fs_in_loop(body, block, body->blocks[first].loop) &&
         opcode != LLVMRet && opcode != LLVMResume;
}

/* Blocks that the start dominates: those that lead to one of the loops, or all. */
static struct fs_region *shape_part(struct fs_body *body, fs_id start, fs_ids loops,
                                    struct fs_arena *arena) {
  fs_id first = body->nodes[start].block;
  if (!may_hold(body, first, first))
    return NULL;
  struct fs_region *region = begin(body, start, arena);
  fs_each (header, loops)
    cover(region, *header, arena);
  for (uint32_t i = loops.count ? 1 : 0; i < region->blocks.count; i++) {
    fs_id block = region->blocks.at[i];
    if (loops.count) {
      fs_each_predecessor (from, body, block)
        cover(region, from, arena);
      continue;
    }
    fs_each_edge (edge, &body->blocks[block])
      if (may_hold(body, first, body->edges.at[edge].to))
        cover(region, body->edges.at[edge].to, arena);
  }
  /* The region may be entered only at its start. */
  for (uint32_t i = 1; i < region->blocks.count; i++) {
    if (!may_hold(body, first, region->blocks.at[i]))
      return NULL;
    fs_each_predecessor (from, body, region->blocks.at[i])
      if (!region->covers[from])
        return NULL;
  }
  finish(region);
  return region;
}

/* A clone that computes the node again needs its operands, so those must be fit to pass. */
static bool may_derive(const struct fs_body *body, const struct fs_node *node) {
  if (!fs_is_repeatable(node))
    return false;
  for (uint32_t i = 0; i < node->operand_count; i++)
    if (node->operands[i] != FS_NONE &&
        !fs_llvm_is_fixed_size(LLVMTypeOf(body->nodes[node->operands[i]].value)))
      return false;
  return true;
}

static void derive(struct fs_region *region, fs_id id, bool *seen, int depth,
                   struct fs_arena *arena) {
  const struct fs_node *node = &region->body->nodes[id];
  if (seen[id] || !may_derive(region->body, node) || depth == FS_MOST_EXPRESSION_DEPTH)
    return;
  seen[id] = true;
  fs_push(arena, region->derived, id);
  for (uint32_t i = 0; i < node->operand_count; i++)
    if (node->operands[i] != FS_NONE)
      derive(region, node->operands[i], seen, depth + 1, arena);
}

/* Whether the operand is read on the region's side of its border. */
static bool reads_inside(const struct fs_region *region, fs_id user, uint32_t operand) {
  const struct fs_node *node = &region->body->nodes[user];
  if (!fs_in_region(region, user) || node->opcode != LLVMPHI)
    return fs_in_region(region, user);
  fs_id edge = fs_phi_edge(node, operand);
  return edge != FS_NONE && region->covers[region->body->edges.at[edge].from];
}

static bool is_used_outside(const struct fs_region *region, fs_id id) {
  fs_each_use (use, region->body->nodes[id].value) {
    fs_id user = fs_node_of(region->body, LLVMGetUser(use));
    if (user != FS_NONE && !fs_in_region(region, user))
      return true;
  }
  return false;
}

static void trace_border(struct fs_region *region, struct fs_arena *arena) {
  const struct fs_body *body = region->body;
  fs_scratch(scratch);
  bool *input = fs_new(&scratch, bool, body->node_count),
       *derived = fs_new(&scratch, bool, body->node_count);
  fs_each_in_region (id, region) {
    const struct fs_node *node = &body->nodes[id];
    if (!region->tail && is_used_outside(region, id))
      fs_push(arena, region->outputs, id);
    for (uint32_t i = 0; i < node->operand_count; i++) {
      fs_id operand = node->operands[i];
      if (operand == FS_NONE || input[operand] || fs_in_region(region, operand) ||
          !reads_inside(region, id, i))
        continue;
      input[operand] = true;
      fs_push(arena, region->inputs, operand);
      derive(region, operand, derived, 0, arena);
    }
  }
  fs_sort(region->inputs, by_id);
  fs_sort(region->derived, by_id);
}

static bool follows_landing_pad(const struct fs_body *body, fs_id first) {
  if (!LLVMHasPersonalityFn(body->function))
    return false;
  fs_scratch(scratch);
  bool *after = fs_new(&scratch, bool, first + 1);
  for (fs_id id = 1; id <= first; id++)
    fs_each_predecessor (from, body, id) {
      const struct fs_node *last = fs_terminator(body, from);
      after[id] |=
          from < id && (after[from] || (last->opcode == LLVMInvoke &&
                                        LLVMGetUnwindDest(last->value) == body->blocks[id].block));
    }
  return after[first];
}

static bool is_usable(struct fs_region *region, enum fs_reason *refusal, struct fs_arena *arena) {
  if (!region)
    return false;
  region->after_unwind = follows_landing_pad(region->body, region->blocks.at[0]);
  trace_border(region, arena);
  if (region->outputs.count > FS_MOST_LIVE_OUTS)
    return false;
  *refusal = fs_judge_region(region);
  return !*refusal;
}

struct fs_region *fs_shape_region(struct fs_body *body, fs_id start, fs_ids loops,
                                  struct fs_arena *arena) {
  struct fs_region *part = shape_part(body, start, loops, arena),
                   *tail = shape_tail(body, start, arena);
  bool tail_first =
      tail && (!part || (double)tail->size_cost <=
                            FS_TAIL_GROWTH * (double)part->size_cost + FS_TAIL_SLACK_COST);
  struct fs_region *choices[] = {tail_first ? tail : part, tail_first ? part : tail};
  enum fs_reason refusal = FS_REASON_ALLOWED;
  for (int i = 0; i < 2; i++)
    if (is_usable(choices[i], &refusal, arena))
      return choices[i];
  body->region_refusals |= refusal ? (uint64_t)1 << refusal : 0;
  return NULL;
}
