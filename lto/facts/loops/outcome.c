/* The outcome of a comparison that a loop branches on in every turn, though nothing in the loop or
 * its callees changes what is compared. The values may differ at each entry. Only a profile says
 * which outcomes are usual, and which go together.
 *
 * It is sound because the guard computes the same comparison of the same values: guard/early.h
 * proves that the region cannot write the memory that they come from. */
#include "lto/bridge/values.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/early.h"
#include "lto/guard/guard.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"
#include "lto/ir/describe.h"
#include "lto/prove/walk.h"

enum { MOST_COMPARISONS = 32, MOST_TESTS = 8, MOST_DEPTH = 4 };

/* A quick guess, from the loop alone. The offer proves it. */
static bool seems_invariant(const struct fs_body *body, fs_id id, fs_id header, int depth) {
  if (!fs_is_inside(body, id, header))
    return true;
  const struct fs_node *node = &body->nodes[id];
  bool invariant =
      depth > 0 && (node->pure || (node->opcode == LLVMLoad && fs_is_plain_access(node)));
  for (uint32_t i = 0; invariant && i < node->operand_count; i++)
    invariant = seems_invariant(body, node->operands[i], header, depth - 1);
  return invariant;
}

/* A condition may combine an invariant comparison with others. */
static void want_condition(struct fs_body *body, fs_id id, fs_id header, int depth) {
  const struct fs_node *node = id == FS_NONE ? NULL : &body->nodes[id];
  if (!node || !node->pure ||
      LLVMTypeOf(node->value) != LLVMInt1TypeInContext(body->program->context) ||
      body->wanted.count >= MOST_COMPARISONS)
    return;
  bool compares = node->opcode == LLVMICmp || node->opcode == LLVMFCmp || node->opcode == LLVMTrunc;
  if (compares && seems_invariant(body, id, header, MOST_DEPTH))
    fs_want(body, (struct fs_slot){FS_OUTCOME, id, FS_NONE}, FS_STRONG);
  for (uint32_t i = 0; !compares && depth > 0 && i < node->operand_count; i++)
    want_condition(body, node->operands[i], header, depth - 1);
}

/* Wants the conditions of the branches in loops first, and then those of the selects. */
static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  for (int selects = 0; demand->hinter->profiled && selects < 2; selects++)
    fs_each_node (node, body)
      if (body->blocks[node->block].loop != FS_NONE &&
          (selects ? node->opcode == LLVMSelect : node->opcode == LLVMBr && fs_is_choice(node)))
        want_condition(body, node->operands[0], body->blocks[node->block].loop, MOST_DEPTH);
}

/* 1 if the two compare the same operands alike, -1 if one is the other's opposite, or else 0. */
static int agreement(const struct fs_node *a, const struct fs_node *b) {
  if (a->opcode != b->opcode || a->opcode == LLVMTrunc || fs_llvm_has_poison_flags(a->value) ||
      LLVMGetOperand(a->value, 0) != LLVMGetOperand(b->value, 0) ||
      LLVMGetOperand(a->value, 1) != LLVMGetOperand(b->value, 1))
    return 0;
  if (a->opcode == LLVMFCmp)
    return LLVMGetFCmpPredicate(a->value) == LLVMGetFCmpPredicate(b->value);
  static const LLVMIntPredicate opposites[] = {LLVMIntNE,  LLVMIntEQ,  LLVMIntULE, LLVMIntULT,
                                               LLVMIntUGE, LLVMIntUGT, LLVMIntSLE, LLVMIntSLT,
                                               LLVMIntSGE, LLVMIntSGT};
  LLVMIntPredicate own = LLVMGetICmpPredicate(a->value), other = LLVMGetICmpPredicate(b->value);
  return (own == other) - (opposites[own - LLVMIntEQ] == other);
}

static void offer(struct fs_offer *offer) {
  struct fs_region *region = offer->region;
  const struct fs_body *body = region->body;
  fs_ids tests = {0};
  fs_each_of_kind (wanted, body->wanted, FS_OUTCOME) {
    fs_id id = fs_slot_node(body, wanted->slot);
    bool may = tests.count < MOST_TESTS && fs_holds_loop(region) && fs_is_used_in(region, id) &&
               !body->generic->values[id];
    fs_each (test, tests)
      may &= !agreement(&body->nodes[*test], &body->nodes[id]);
    for (uint32_t i = 0; may && i < body->nodes[id].operand_count; i++)
      may = body->nodes[id].operands[i] == FS_NONE ||
            fs_is_public_ahead(offer->hinter, body, body->nodes[id].operands[i]);
    if (may && fs_plan_invariant(region, id)) {
      fs_offer(offer, wanted->slot, NULL);
      fs_push(offer->arena, tests, id);
    }
  }
}

/* Where a load was left out, the comparison is not reached, so either outcome will do. */
static LLVMValueRef read(struct fs_test_site site, struct fs_slot slot) {
  struct fs_early early = {.site = site};
  return fs_end_early(&early, fs_build_early(&early, slot.a));
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  const struct fs_body *body = seeds->body;
  fs_seed_node(seeds, slot.a, constant);
  fs_each_of_kind (wanted, body->wanted, FS_OUTCOME) {
    fs_id id = fs_slot_node(body, wanted->slot);
    int sign = id == slot.a ? 0 : agreement(&body->nodes[slot.a], &body->nodes[id]);
    if (sign)
      fs_seed_node(seeds, id, sign > 0 ? constant : LLVMConstNot(constant));
  }
}

static const char *describe_operand(const struct fs_body *body, struct fs_arena *arena,
                                    LLVMValueRef test, unsigned index) {
  LLVMValueRef operand = LLVMGetOperand(test, index);
  return LLVMIsAConstant(operand) ? fs_describe_constant(body->program, arena, operand)
                                  : fs_describe_value(body, arena, operand);
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  static const char *const of_integers[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
  static const char *const of_reals[] = {"?", "==", ">", ">=", "<", "<=", "!=", "?"};
  const struct fs_node *test = &body->nodes[slot.a];
  if (test->opcode == LLVMTrunc)
    return describe_operand(body, arena, test->value, 0);
  return fs_format(arena, "(%s %s %s)", describe_operand(body, arena, test->value, 0),
                   test->opcode == LLVMICmp
                       ? of_integers[LLVMGetICmpPredicate(test->value) - LLVMIntEQ]
                       : of_reals[LLVMGetFCmpPredicate(test->value) % 8],
                   describe_operand(body, arena, test->value, 1));
}

const struct fs_fact_kind fs_outcome_kind = {.want = want,
                                             .offer = offer,
                                             .read = read,
                                             .code = "outcome",
                                             .assume = assume,
                                             .describe = describe};
