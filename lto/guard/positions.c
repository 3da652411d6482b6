#include "lto/guard/guard.h"

#include "lto/core/tuning.h"
#include "lto/hints/sources.h"
#include "lto/ir/slots.h"
#include "lto/prove/walk.h"

static fs_id earliest_start(const struct fs_body *body, fs_id block) {
  fs_id start = body->blocks[block].first;
  for (fs_id id = start; id < body->blocks[block].end; id++) {
    uint8_t opcode = body->nodes[id].opcode;
    bool fixed_slot = !block && opcode == LLVMAlloca && body->nodes[id].operands[0] == FS_NONE;
    if (opcode == LLVMPHI || opcode == LLVMLandingPad || fixed_slot)
      start = id + 1;
  }
  return start;
}

static bool is_wanted_at_bound(const struct fs_body *body, fs_id id) {
  bool wanted = false;
  if (body->nodes[id].want == FS_STRONG && body->nodes[id].opcode == LLVMCall)
    fs_each_of_kind (other, body->wanted, FS_BOUND)
      wanted |= fs_slot_node(body, other->slot) == id;
  return wanted;
}

/* Proposes a guard before the block's first wanted clamp, just after the last write ahead of it.
 * The region then includes the computation of the clamp's operands. */
static void place_before_clamp(const struct fs_body *body, fs_id block, const double *hottest,
                               fs_positions *found, struct fs_arena *arena) {
  fs_id start = earliest_start(body, block), id = start;
  for (; id < body->blocks[block].end && !is_wanted_at_bound(body, id); id++)
    start = body->nodes[id].writes ? id + 1 : start;
  if (id < body->blocks[block].end && start != earliest_start(body, 0))
    fs_push(arena, *found, {start, {0}, hottest[block]});
}

/* After each run of sources in a block that no call or division interrupts. */
static void place_after_sources(const struct fs_hinter *hinter, const struct fs_body *body,
                                fs_id block, const double *hottest, fs_positions *found,
                                struct fs_arena *arena) {
  fs_id earliest = earliest_start(body, block), start = FS_NONE;
  for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
    bool last = id + 1 == body->blocks[block].end;
    const struct fs_node *node = &body->nodes[id];
    if (start <= id &&
        (last || fs_is_real_call(node) || (fs_is_division(node) && node->operands[1] != FS_NONE))) {
      fs_push(arena, *found, {start, {0}, hottest[block]});
      start = FS_NONE;
    }
    if (!last && fs_is_source(hinter, body, id))
      start = fs_max(id + 1, earliest);
  }
}

static bool depends_on_source(const struct fs_hinter *hinter, const struct fs_body *body, fs_id id,
                              int *steps) {
  if (id == FS_NONE || *steps == 0)
    return false;
  --*steps;
  const struct fs_node *node = &body->nodes[id];
  for (uint32_t i = 0; (node->pure || node->opcode == LLVMPHI) && i < node->operand_count; i++)
    if (depends_on_source(hinter, body, node->operands[i], steps))
      return true;
  return fs_is_source(hinter, body, id);
}

/* Before a loop, and before the tests on its bounds that lead to it: a vectorized loop and its
 * remainder then share one place. */
static void place_before_loop(const struct fs_hinter *hinter, const struct fs_body *body,
                              fs_id header, double rank, fs_positions *found,
                              struct fs_arena *arena) {
  fs_id outer = body->blocks[header].outer_loop, block = body->blocks[header].dominator;
  while (block && body->blocks[block].loop != outer)
    block = body->blocks[block].dominator;
  for (fs_id above = block; above != FS_NONE && above != outer;) {
    const struct fs_block *below = &body->blocks[above];
    bool loads_source = false;
    for (fs_id id = below->first; id < below->end; id++)
      loads_source |= (body->nodes[id].opcode != LLVMPHI && fs_is_source(hinter, body, id)) ||
                      fs_is_real_call(&body->nodes[id]);
    above = below->dominator;
    if (loads_source || above == FS_NONE || body->blocks[above].loop != outer)
      break;
    const struct fs_node *branch = fs_terminator(body, above);
    int steps = FS_MOST_EXPRESSION_DEPTH;
    if (branch->opcode != LLVMBr || (branch->operand_count > 1 &&
                                     !depends_on_source(hinter, body, branch->operands[0], &steps)))
      break;
    block = above;
  }
  fs_id start = body->blocks[block].end - 1;
  struct fs_position *position = NULL;
  for (uint32_t i = found->count - fs_min(found->count, FS_MOST_REGIONS - 1U);
       i < found->count && !position; i++)
    if (found->at[i].start == start && found->at[i].loops.count)
      position = &found->at[i];
  if (!position) {
    fs_push(arena, *found, {start, {0}, 0});
    position = &found->at[found->count - 1];
  }
  fs_push(arena, position->loops, header);
  position->frequency = fs_max(position->frequency, rank);
}

static int by_frequency(const void *a, const void *b) {
  const struct fs_position *x = a, *y = b;
  if (x->frequency != y->frequency)
    return fs_order(y->frequency, x->frequency);
  return x->start != y->start ? fs_order(x->start, y->start)
                              : fs_order(x->loops.count, y->loops.count);
}

static int by_start(const void *a, const void *b) {
  const struct fs_position *x = a, *y = b;
  return x->start != y->start ? fs_order(x->start, y->start)
                              : fs_order(x->loops.count, y->loops.count);
}

fs_positions fs_find_positions(const struct fs_hinter *hinter, const struct fs_body *body,
                               const double *frequency, uint32_t most, struct fs_arena *arena) {
  double *hottest =
      fs_copy(arena, frequency, body->block_count * sizeof *hottest); /* that each dominates */
  for (fs_id block = body->block_count; block-- > 1;)
    hottest[body->blocks[block].dominator] =
        fs_max(hottest[body->blocks[block].dominator], hottest[block]);
  /* The frequency of the hottest block in each loop nest. It ranks the loops around a hot block
   * above the many places that only lead to it. */
  double *in_nest = fs_new(arena, double, body->block_count);
  for (fs_id block = 0; block < body->block_count; block++)
    for (fs_id loop = body->blocks[block].loop; loop != FS_NONE;
         loop = body->blocks[loop].outer_loop)
      in_nest[loop] = fs_max(in_nest[loop], frequency[block]);
  fs_positions found = {0};
  fs_push(arena, found, {earliest_start(body, 0), {0}, hottest[0]});
  for (fs_id block = 0; block < body->block_count; block++) {
    if (!body->generic->live_blocks[block])
      continue;
    place_before_clamp(body, block, hottest, &found, arena);
    place_after_sources(hinter, body, block, hottest, &found, arena);
    if (body->blocks[block].loop == block)
      place_before_loop(hinter, body, block, fs_max(hottest[block], 2 * in_nest[block]), &found,
                        arena);
  }
  fs_sort(found, by_frequency);
  body->program->graph.limits_reached[FS_LIMIT_REGIONS] += found.count > most;
  found.count = fs_min(found.count, most);
  fs_sort(found, by_start);
  return found;
}
