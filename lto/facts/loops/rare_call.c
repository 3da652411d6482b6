/* A loop's calls are on paths that it rarely takes, as when a full buffer grows. The clone's loop
 * leaves on those paths, and is entered again afterwards. So it has no call in it, and LLVM can
 * keep variables in registers. The slot is the first such call, and needs no test.
 *
 * It is sound because only control flow changes: every path runs the same instructions in the same
 * order. What LLVM then moves out of the loop, it moves by its own rules. */
#include "lto/bridge/edit.h"
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/ir/describe.h"
#include "lto/legal/legal.h"

/* Of a loop's turns, the most that may make a call. */
static const double most_share = 0.02;

/* The loop's blocks that hold a call, if it is innermost and the rest of an iteration may be
 * copied. */
static fs_ids calling_blocks(const struct fs_body *body, fs_id header, struct fs_arena *arena) {
  fs_ids blocks = {0};
  for (fs_id block = header, end = fs_loop_end(body, header); block < end; block++) {
    if (!fs_in_loop(body, block, header))
      continue;
    bool calls = false,
         may_copy = body->blocks[block].loop == header &&
                    !LLVMIsALandingPadInst(body->nodes[body->blocks[block].first].value);
    for (fs_id id = body->blocks[block].first; id < body->blocks[block].end; id++) {
      calls |= fs_is_real_call(&body->nodes[id]) && body->nodes[id].writes;
      may_copy &= fs_may_fork(&body->nodes[id], true);
    }
    if (!may_copy || (calls && block == header))
      return (fs_ids){0};
    if (calls)
      fs_push(arena, blocks, block);
  }
  return blocks;
}

static fs_id first_call_in(const struct fs_body *body, fs_id block) {
  fs_id id = body->blocks[block].first;
  while (!fs_is_real_call(&body->nodes[id]))
    id++;
  return id;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  for (fs_id header = 0; demand->hinter->profiled && header < body->block_count; header++) {
    fs_ids blocks = body->blocks[header].loop == header
                        ? calling_blocks(body, header, &demand->scratch)
                        : (fs_ids){0};
    if (blocks.count)
      fs_want(body, (struct fs_slot){FS_RARE_CALL, first_call_in(body, blocks.at[0]), FS_NONE},
              FS_STRONG);
  }
}

static fs_id header_of(const struct fs_body *body, fs_id slot) {
  return body->blocks[body->nodes[fs_slot_node(body, slot)].block].loop;
}

static void offer(struct fs_offer *offer) {
  const struct fs_region *region = offer->region;
  struct fs_program *program = region->body->program;
  fs_each_of_kind (wanted, region->body->wanted, FS_RARE_CALL) {
    fs_id header = header_of(region->body, wanted->slot);
    if (!fs_in_region(region, region->body->blocks[header].first))
      continue;
    fs_ids blocks = calling_blocks(region->body, header, offer->arena);
    double calls = 0;
    fs_each (block, blocks)
      calls += offer->frequency[*block];
    if (calls < most_share * offer->frequency[header] || program->options->stress)
      fs_offer(offer, wanted->slot, LLVMConstAllOnes(LLVMInt1TypeInContext(program->context)));
  }
}

/* Half of the loop's accesses to fixed addresses are expected to leave it. */
static void price(struct fs_pricing *pricing) {
  const struct fs_body *body = pricing->walk->body;
  fs_each_of_kind (fact, pricing->spec->binding, FS_RARE_CALL) {
    fs_id header = header_of(body, fact->slot);
    for (fs_id id = body->blocks[header].first;
         id < body->blocks[fs_loop_end(body, header) - 1].end; id++) {
      const struct fs_node *node = &body->nodes[id];
      if (!fs_is_plain_access(node) || body->blocks[node->block].loop != header)
        continue;
      fs_id base =
          fs_node_of(body, fs_llvm_address(body->program->llvm,
                                           LLVMGetOperand(node->value, node->opcode == LLVMStore))
                               .base);
      if (base == FS_NONE || base < body->blocks[header].first)
        pricing->spec->saved_cycles += pricing->weights.frequency[node->block] * FS_CYCLES_PER_COST;
    }
  }
}

/* A late check copies the loop, and so has made its own path out of it. */
static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  fs_each_of_kind (fact, copy->spec->binding, FS_RARE_CALL) {
    fs_id header = header_of(body, fact->slot);
    fs_ids blocks = calling_blocks(body, header, copy->arena);
    LLVMBasicBlockRef *starts = fs_new(copy->arena, LLVMBasicBlockRef, blocks.count);
    if (copy->walk->checked_late)
      return;
    for (uint32_t i = 0; i < blocks.count; i++)
      starts[i] = LLVMGetInstructionParent(copy->values[body->blocks[blocks.at[i]].end - 1]);
    fs_llvm_lift_paths(LLVMGetInstructionParent(copy->values[body->blocks[header].end - 1]), starts,
                       blocks.count);
  }
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  const char *callee = fs_name(LLVMGetCalledValue(body->nodes[slot.a].value));
  return fs_format(arena, "%s()", *callee ? callee : "a callback");
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "not called";
}

const struct fs_fact_kind fs_rare_call_kind = {.want = want,
                                               .offer = offer,
                                               .price = price,
                                               .apply = {apply},
                                               .is_phrase = true,
                                               .describe = describe,
                                               .name = name};
