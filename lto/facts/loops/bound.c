/* A clamped value is at its bound: a constant, as in `min(6, left)`, or the end of a whole tile, as
 * in `min(x + 8, width)`. Loops that count up to it can then be laid out flat. The slot's `b` is
 * the operand that ends a tile, or FS_NONE. Only a profile says that the bound is usual.
 *
 * It is sound because the guard computes the same minimum or maximum. It also shows that the
 * clamped operand lies between a constant bound and the end of its type's range, which decides a
 * comparison of that operand if both ends give the same outcome. */
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/early.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/hints/sources.h"
#include "lto/ir/body.h"
#include "lto/ir/describe.h"
#include "lto/prove/walk.h"

#include <string.h>

enum { MOST_TILE = 32 };
/* The share of their time that the loops in a tile save once their trip count is known. */
static const double whole_tile_share = 0.2;

static LLVMValueRef bound_of(const struct fs_node *clamp) {
  return LLVMIsAConstantInt(LLVMGetOperand(clamp->value, 1));
}

static bool ends_tile(const struct fs_body *body, fs_id id) {
  LLVMValueRef step = id != FS_NONE && body->nodes[id].opcode == LLVMAdd
                          ? LLVMIsAConstantInt(LLVMGetOperand(body->nodes[id].value, 1))
                          : NULL;
  return step && LLVMConstIntGetSExtValue(step) > 1 && LLVMConstIntGetSExtValue(step) <= MOST_TILE;
}

/* Wants each clamp that would gain from being constant. value.c runs first, and marks those. */
static void follow(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  if (!fs_seeks_measured_facts(demand->hinter, body))
    return;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    const struct fs_node *node = &body->nodes[id];
    if (node->want != FS_STRONG || !fs_is_clamp(node) || node->operands[0] == FS_NONE)
      continue;
    if (bound_of(node))
      fs_want(body, (struct fs_slot){FS_BOUND, id, FS_NONE}, FS_STRONG);
    for (fs_id i = 0; i < 2 && !bound_of(node); i++)
      if (ends_tile(body, node->operands[i]))
        fs_want(body, (struct fs_slot){FS_BOUND, id, i}, FS_STRONG);
  }
}

static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  fs_each_of_kind (wanted, region->body->wanted, FS_BOUND) {
    fs_id id = fs_slot_node(region->body, wanted->slot);
    bool is_constant = bound_of(&region->body->nodes[id]);
    if ((is_constant ? fs_is_used_in : fs_in_region)(region, id) &&
        fs_is_public_ahead(offer->hinter, region->body, id) && fs_plan_invariant(region, id))
      fs_offer(offer, wanted->slot, NULL);
  }
}

static bool is_signed_clamp(const struct fs_node *clamp) {
  return fs_calls_named(clamp->value, "llvm.s");
}

/* For a tile, the test also requires that the sum which ends it did not wrap. The clone relies on
 * that. */
static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  struct fs_early early = {.site = site};
  const struct fs_node *clamp = &site.region->body->nodes[slot.a];
  LLVMValueRef value = fs_build_early(&early, slot.a);
  if (slot.b == FS_NONE)
    return fs_end_early(&early, LLVMBuildICmp(site.builder, LLVMIntEQ, value, bound_of(clamp), ""));
  fs_id sum = clamp->operands[slot.b];
  LLVMValueRef end = fs_build_early(&early, sum),
               size = LLVMGetOperand(site.region->body->nodes[sum].value, 1);
  LLVMValueRef fits = LLVMBuildICmp(site.builder, is_signed_clamp(clamp) ? LLVMIntSGT : LLVMIntUGT,
                                    end, LLVMBuildSub(site.builder, end, size, ""), "");
  LLVMValueRef whole = LLVMBuildICmp(site.builder, LLVMIntEQ, value, end, "");
  return fs_end_early(&early, LLVMBuildAnd(site.builder, whole, fits, ""));
}

/* The outcome of comparing every value from `near` to `far` with a constant, or null. */
static LLVMValueRef outcome_of(const struct fs_body *body, const struct fs_node *test,
                               bool is_signed, LLVMValueRef near, LLVMValueRef far) {
  LLVMValueRef other =
      test->opcode == LLVMICmp ? LLVMIsAConstantInt(LLVMGetOperand(test->value, 1)) : NULL;
  if (!other || LLVMGetICmpPredicate(test->value) <= LLVMIntNE ||
      (LLVMGetICmpPredicate(test->value) >= LLVMIntSGT) != is_signed)
    return NULL;
  LLVMValueRef outcome = fs_fold_node(body, test, (LLVMValueRef[]){near, other});
  return outcome && LLVMIsAConstantInt(outcome) &&
                 outcome == fs_fold_node(body, test, (LLVMValueRef[]){far, other})
             ? outcome
             : NULL;
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  (void)constant;
  if (slot.b != FS_NONE)
    return;
  const struct fs_body *body = seeds->body;
  const struct fs_node *clamp = &body->nodes[slot.a];
  const char *name = fs_name(LLVMGetCalledValue(clamp->value)) + strlen("llvm.");
  bool is_signed = is_signed_clamp(clamp), least = name[2] == 'i';
  LLVMTypeRef type = LLVMTypeOf(clamp->value);
  uint64_t ones = UINT64_MAX >> (64 - LLVMGetIntTypeWidth(type)), highest = ones >> is_signed;
  LLVMValueRef far = LLVMConstInt(type, least ? highest : ones ^ highest, false);
  fs_seed_node(seeds, slot.a, bound_of(clamp));
  fs_each_use (use, LLVMGetOperand(clamp->value, 0)) {
    fs_id test = fs_node_of(body, LLVMGetUser(use));
    LLVMValueRef outcome =
        test == FS_NONE ? NULL
                        : outcome_of(body, &body->nodes[test], is_signed, bound_of(clamp), far);
    if (outcome)
      fs_seed_node(seeds, test, outcome);
  }
}

/* Credits the loops in a whole tile. Both their ends are variables, so the walk finds no trip
 * count. */
static void price(struct fs_pricing *pricing) {
  const struct fs_walk *walk = pricing->walk;
  const struct fs_body *body = walk->body;
  fs_each_of_kind (fact, pricing->spec->binding, FS_BOUND) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    fs_id block = body->nodes[slot.a].block;
    fs_each (header, walk->blocks)
      if (slot.b != FS_NONE && *header != block && body->blocks[*header].loop == *header &&
          body->blocks[*header].outer_loop == body->blocks[block].loop &&
          fs_dominates(body, block, *header))
        pricing->spec->saved_cycles += whole_tile_share * fs_nest_cycles(pricing, *header);
  }
}

/* Marks the sum that ends a tile as not wrapping. ScalarEvolution may not rely on that mark, so an
 * extension of the sum is replaced by a sum of extended operands. */
static void end_tile(LLVMValueRef clamp, LLVMValueRef sum, bool is_signed) {
  fs_builder(builder, LLVMGetTypeContext(LLVMTypeOf(sum)));
  (is_signed ? LLVMSetNSW : LLVMSetNUW)(sum, true);
  fs_each_use (use, clamp) {
    LLVMValueRef user = LLVMGetUser(use), wide[2];
    if (!(is_signed ? LLVMIsASExtInst : LLVMIsAZExtInst)(user))
      continue;
    LLVMPositionBuilderBefore(builder, user);
    for (unsigned i = 0; i < 2; i++)
      wide[i] = LLVMBuildIntCast2(builder, LLVMGetOperand(sum, i), LLVMTypeOf(user), is_signed, "");
    LLVMReplaceAllUsesWith(user, LLVMBuildAdd(builder, wide[0], wide[1], ""));
  }
  LLVMReplaceAllUsesWith(clamp, sum);
}

static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  fs_each_of_kind (fact, copy->spec->binding, FS_BOUND) {
    struct fs_slot slot = fs_slot_at(body->program, fact->slot);
    LLVMValueRef clamp = slot.b == FS_NONE ? NULL : copy->values[slot.a];
    if (clamp && LLVMGetInstructionOpcode(LLVMGetOperand(clamp, slot.b)) == LLVMAdd)
      end_tile(clamp, LLVMGetOperand(clamp, slot.b), is_signed_clamp(&body->nodes[slot.a]));
  }
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  if (slot.b != FS_NONE)
    return "the end of a whole tile";
  return fs_describe_constant(body->program, arena, bound_of(&body->nodes[slot.a]));
}

const struct fs_fact_kind fs_bound_kind = {.follow = follow,
                                           .offer = offer,
                                           .read = read,
                                           .code = "bound",
                                           .likelihood = fs_unmeasured_likelihood,
                                           .assume = assume,
                                           .price = price,
                                           .apply = {apply},
                                           .describe = fs_describe_node,
                                           .name = name};
