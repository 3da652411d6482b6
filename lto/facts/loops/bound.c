/* A value that is clamped to a constant, as in `min(6, left)`, is at that bound. Loops that count
 * up to it can then be laid out flat. Only a profile says that the bound is usual.
 *
 * It is sound because the guard computes the same minimum or maximum. It also shows that the
 * clamped operand lies between the bound and the end of its type's range, which decides a
 * comparison of that operand if both ends give the same outcome. */
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/early.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/ir/body.h"
#include "lto/ir/describe.h"
#include "lto/prove/walk.h"

#include <string.h>

static LLVMValueRef bound_of(const struct fs_node *node) {
  bool clamps =
      fs_calls_named(node->value, "llvm.smin.") || fs_calls_named(node->value, "llvm.umin.") ||
      fs_calls_named(node->value, "llvm.smax.") || fs_calls_named(node->value, "llvm.umax.");
  return clamps && node->operands[0] != FS_NONE && fs_is_scalar(LLVMTypeOf(node->value))
             ? LLVMIsAConstantInt(LLVMGetOperand(node->value, 1))
             : NULL;
}

/* It follows the kind of values, which has marked what would gain from a constant. */
static void follow(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  if (!fs_seeks_measured_facts(demand->hinter, body))
    return;
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (body->nodes[id].want == FS_STRONG && body->nodes[id].opcode == LLVMCall &&
        bound_of(&body->nodes[id]))
      fs_want(body, (struct fs_slot){FS_BOUND, id, FS_NONE}, FS_STRONG);
}

static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  fs_each_of_kind (wanted, region->body->wanted, FS_BOUND) {
    fs_id id = fs_slot_node(region->body, wanted->slot);
    if (fs_is_used_in(region, id) && fs_is_public_ahead(offer->hinter, region->body, id) &&
        fs_plan_invariant(region, id))
      fs_offer(offer, wanted->slot, NULL);
  }
}

static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  struct fs_early early = {.site = site};
  LLVMValueRef value = fs_build_early(&early, slot.a);
  return fs_end_early(&early, LLVMBuildICmp(site.builder, LLVMIntEQ, value,
                                            bound_of(&site.region->body->nodes[slot.a]), ""));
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
  const struct fs_body *body = seeds->body;
  const struct fs_node *clamp = &body->nodes[slot.a];
  const char *name = fs_name(LLVMGetCalledValue(clamp->value)) + strlen("llvm.");
  bool is_signed = name[0] == 's', least = name[2] == 'i';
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

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  return fs_describe_constant(body->program, arena, bound_of(&body->nodes[slot.a]));
}

const struct fs_fact_kind fs_bound_kind = {.follow = follow,
                                           .offer = offer,
                                           .read = read,
                                           .code = "bound",
                                           .likelihood = fs_unmeasured_likelihood,
                                           .assume = assume,
                                           .describe = fs_describe_node,
                                           .name = name};
