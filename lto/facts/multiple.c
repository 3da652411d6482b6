/* An integer is a multiple of a power of two, which is the slot's `b`. A loop that was vectorized
 * or unrolled by that factor then needs no remainder loop.
 *
 * It is sound because the low bits of the value are zero: a guard has tested them, or the way that
 * a call computes its argument proves it. Widening or narrowing the value keeps those bits. */
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/hints/sources.h"
#include "lto/ir/describe.h"

enum { MOST_FACTOR = 64, MOST_DEPTH = 4 };

static bool is_resize(const struct fs_node *node) {
  return node->opcode == LLVMZExt || node->opcode == LLVMSExt || node->opcode == LLVMTrunc;
}

/* The node's constant mask, if it is an `and` of integers; else -1. */
static int64_t mask_of(const struct fs_node *node) {
  LLVMValueRef mask =
      node->opcode == LLVMAnd ? LLVMIsAConstantInt(LLVMGetOperand(node->value, 1)) : NULL;
  return mask && fs_is_scalar(LLVMTypeOf(mask)) ? LLVMConstIntGetSExtValue(mask) : -1;
}

/* The factor that `n & -8` rounds down to, or 0. The mask may lack bits that n cannot have. */
static fs_id factor_of(const struct fs_node *node) {
  uint64_t mask = (uint64_t)mask_of(node), factor = mask & -mask;
  bool rounds = (mask | (factor - 1)) >= INT32_MAX && !((mask + factor) & mask);
  return rounds && factor > 1 && factor <= MOST_FACTOR ? (fs_id)factor : 0;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  for (fs_id id = body->parameter_count; body->loop_count > 1 && id < body->node_count; id++) {
    fs_id factor = factor_of(&body->nodes[id]),
          count = factor ? body->nodes[id].operands[0] : FS_NONE;
    while (count != FS_NONE && is_resize(&body->nodes[count]))
      count = body->nodes[count].operands[0];
    if (count != FS_NONE && fs_is_scalar(LLVMTypeOf(body->nodes[count].value)) &&
        LLVMGetIntTypeWidth(LLVMTypeOf(body->nodes[count].value)) >= 8)
      fs_want(body, (struct fs_slot){FS_MULTIPLE, count, factor}, FS_WEAK);
  }
}

static bool is_multiple(LLVMValueRef constant, fs_id factor) {
  return LLVMIsAConstantInt(constant) && fs_is_scalar(LLVMTypeOf(constant)) &&
         LLVMConstIntGetZExtValue(constant) % factor == 0;
}

/* Whether an operand is certainly a multiple, going by how it is computed. */
static bool gives_multiple(const struct fs_walk *walk, const struct fs_node *user, uint32_t operand,
                           fs_id factor, int depth) {
  LLVMValueRef constant = fs_operand(walk, user, operand);
  fs_id id = user->operands[operand];
  if (constant || id == FS_NONE)
    return constant && is_multiple(constant, factor);
  const struct fs_node *node = &walk->body->nodes[id];
  if (fs_assumes(walk, (struct fs_slot){FS_MULTIPLE, id, factor}))
    return true;
  if (node->opcode == LLVMShl) {
    LLVMValueRef shift = fs_operand(walk, node, 1);
    return shift && LLVMIsAConstantInt(shift) && fs_is_scalar(LLVMTypeOf(shift)) &&
           LLVMConstIntGetZExtValue(shift) >= (unsigned)__builtin_ctz(factor);
  }
  bool either = node->opcode == LLVMMul || node->opcode == LLVMAnd,
       both = node->opcode == LLVMAdd || node->opcode == LLVMSub;
  if (!depth || !(either || both || is_resize(node)))
    return false;
  bool first = gives_multiple(walk, node, 0, factor, depth - 1);
  return is_resize(node) || first == either ? first
                                            : gives_multiple(walk, node, 1, factor, depth - 1);
}

static void prove(struct fs_proof *proof) {
  struct fs_program *program = proof->callee->program;
  fs_each_of_kind (wanted, proof->callee->wanted, FS_MULTIPLE) {
    struct fs_slot slot = fs_slot_at(program, wanted->slot);
    if (slot.a < proof->callee->parameter_count &&
        gives_multiple(proof->walk, proof->call, slot.a, slot.b, MOST_DEPTH))
      fs_prove_condition(proof, wanted->slot);
  }
}

static void offer(struct fs_offer *offer) {
  const struct fs_region *region = offer->region;
  fs_each_of_kind (wanted, region->body->wanted, FS_MULTIPLE) {
    fs_id count = fs_slot_node(region->body, wanted->slot);
    if (fs_contains(region->inputs, count) &&
        fs_is_worth_testing(offer->hinter, region->body, wanted->slot) &&
        fs_is_public(offer->hinter, region->body, count))
      fs_offer(offer, wanted->slot, NULL);
  }
}

static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  LLVMValueRef count = site.values[slot.a],
               low = LLVMConstInt(LLVMTypeOf(count), slot.b - 1, false);
  return LLVMBuildIsNull(site.builder, LLVMBuildAnd(site.builder, count, low, ""), "");
}

/* A guess trusts it only if every hinted value is a multiple. */
static double likelihood(struct fs_hinter *hinter, const struct fs_body *body, struct fs_slot slot,
                         fs_binding given) {
  LLVMValueRef constant = fs_bound_to(body->program, given, slot.a);
  if (constant)
    return is_multiple(constant, slot.b);
  struct fs_hint hint = fs_hint_for(hinter, body, slot.a);
  fs_each (seen, hint.values)
    if (!is_multiple(body->program->constants.at[seen->value], slot.b))
      return 0;
  return hint.values.count ? hint.confidence : 0;
}

/* The bits that may be set in the node's value. */
static uint64_t possible_bits(const struct fs_node *node) {
  bool widened = node->opcode == LLVMZExt;
  unsigned width =
      LLVMGetIntTypeWidth(LLVMTypeOf(widened ? LLVMGetOperand(node->value, 0) : node->value));
  return UINT64_MAX >> (64 - width + (widened && LLVMGetNNeg(node->value)));
}

/* Seeds the tests of whether a node equals another that is known to be the same. */
static void seed_equality(struct fs_seeds *seeds, LLVMValueRef value, LLVMValueRef same) {
  fs_each_use (use, value) {
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetUser(use));
    fs_id id = test ? fs_node_of(seeds->body, test) : FS_NONE;
    if (id != FS_NONE && LLVMGetICmpPredicate(test) <= LLVMIntNE &&
        (LLVMGetOperand(test, 0) == same || LLVMGetOperand(test, 1) == same))
      fs_seed_node(seeds, id,
                   LLVMConstInt(LLVMTypeOf(test), LLVMGetICmpPredicate(test) == LLVMIntEQ, false));
  }
}

/* Of a multiple n, `n & 7` is 0, and `n & -8` is n. */
static void seed_users(struct fs_seeds *seeds, fs_id count, fs_id factor) {
  const struct fs_node *node = &seeds->body->nodes[count];
  uint64_t bits = possible_bits(node) & ~(uint64_t)(factor - 1);
  fs_each_use (use, node->value) {
    fs_id id = fs_node_of(seeds->body, LLVMGetUser(use));
    const struct fs_node *user = id == FS_NONE ? NULL : &seeds->body->nodes[id];
    if (user && is_resize(user) && fs_is_scalar(LLVMTypeOf(user->value)))
      seed_users(seeds, id, factor);
    else if (user && mask_of(user) != -1 && !(bits & (uint64_t)mask_of(user)))
      fs_seed_node(seeds, id, LLVMConstNull(LLVMTypeOf(user->value)));
    else if (user && mask_of(user) != -1 && !(bits & ~(uint64_t)mask_of(user)))
      seed_equality(seeds, user->value, node->value);
  }
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  (void)constant;
  seed_users(seeds, slot.a, slot.b);
}

/* Masking the value changes nothing, and shows LLVM its low bits: a count below the factor is 0. */
static void apply(struct fs_copy *copy) {
  struct fs_program *program = copy->walk->body->program;
  fs_each_of_kind (fact, copy->spec->binding, FS_MULTIPLE) {
    struct fs_slot slot = fs_slot_at(program, fact->slot);
    LLVMValueRef count = copy->values[slot.a];
    if (!count || !LLVMIsAArgument(count))
      continue;
    fs_builder(builder, program->context);
    LLVMPositionBuilderBefore(builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(copy->function)));
    LLVMValueRef masked = LLVMBuildAnd(
        builder, count, LLVMConstNot(LLVMConstInt(LLVMTypeOf(count), slot.b - 1, false)), "");
    LLVMReplaceAllUsesWith(count, masked);
    LLVMSetOperand(masked, 0, count);
  }
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body;
  return fs_format(arena, "a multiple of %u", (unsigned)slot.b);
}

const struct fs_fact_kind fs_multiple_kind = {.want = want,
                                              .prove = prove,
                                              .offer = offer,
                                              .read = read,
                                              .code = "multiple",
                                              .likelihood = likelihood,
                                              .assume = assume,
                                              .apply = {apply},
                                              .describe = fs_describe_node,
                                              .name = name};
