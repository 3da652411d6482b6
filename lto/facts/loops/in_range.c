/* An index stays on one side of a limit throughout a loop nest, so the comparisons with that limit
 * leave it, and so do the clamps to it. The slot's `a` is the first of them, and `b` is twice the
 * nest's header plus an enum side. Only a profile says which side is usual.
 *
 * It is sound because the guard bounds every value that the index can take, and compares the bound
 * with the limit. Nothing may write the memory that either is loaded from. */
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/intervals.h"
#include "lto/heat/cycles.h"
#include "lto/hints/demand.h"
#include "lto/ir/describe.h"

enum side { BELOW, ABOVE };
/* A constant up to the first is taken for a lower limit, and one past the second for an upper. */
enum { MOST_LOWER_LIMIT = 1, MOST_MARGIN = 32, MOST_TESTS = 48, MOST_OFFERS = 6 };

/* Of a loop's time, if it may be vectorized once its tests have gone. */
static const double straightened_share = 0.25;

struct test {
  fs_id node;
  unsigned index; /* the operand that varies; the other is the limit */
  struct fs_term limit;
  bool outcome;
};
typedef fs_vec(struct test) tests;

struct plan {
  struct fs_intervals intervals;
  tests tests;
};

static bool is_clamp(const struct fs_node *node, enum side side) {
  return node->opcode == LLVMCall &&
         (fs_calls_named(node->value, side == BELOW ? "llvm.smin." : "llvm.smax.") ||
          fs_calls_named(node->value, side == BELOW ? "llvm.umin." : "llvm.umax."));
}

static bool follows_counter(const struct fs_body *body, fs_id id, fs_id header, int *steps) {
  if (!fs_is_inside(body, id, header) || --*steps < 0)
    return false;
  const struct fs_node *node = &body->nodes[id];
  for (uint32_t i = 0; node->pure && i < node->operand_count; i++)
    if (follows_counter(body, node->operands[i], header, steps))
      return true;
  return node->opcode == LLVMPHI && body->blocks[node->block].loop == node->block;
}

static bool ends_loop(const struct fs_body *body, const struct fs_node *test) {
  fs_each_use (use, test->value) {
    fs_id id = fs_node_of(body, LLVMGetUser(use));
    fs_id block = id == FS_NONE ? 0 : body->nodes[id].block, loop = body->blocks[block].loop;
    if (loop != FS_NONE && body->nodes[id].opcode == LLVMBr && fs_loop_end(body, loop) == block + 1)
      return true;
  }
  return false;
}

/* The operand that follows a counter while the other does not, or FS_NONE. */
static fs_id index_of(const struct fs_body *body, fs_id id, fs_id header) {
  const struct fs_node *node = &body->nodes[id];
  if ((node->opcode != LLVMICmp && !is_clamp(node, BELOW) && !is_clamp(node, ABOVE)) ||
      LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(node->value, 0))) != LLVMIntegerTypeKind ||
      ends_loop(body, node))
    return FS_NONE;
  bool first = follows_counter(body, node->operands[0], header, &(int){FS_MOST_EXPRESSION_DEPTH}),
       second = follows_counter(body, node->operands[1], header, &(int){FS_MOST_EXPRESSION_DEPTH});
  return first == second ? FS_NONE : second;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  if (!fs_seeks_measured_facts(demand->hinter, body) || !fs_has_intervals(body->program))
    return;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    fs_id header = body->blocks[body->nodes[id].block].loop;
    if (header != FS_NONE && index_of(body, id, header) != FS_NONE) {
      fs_want(body, (struct fs_slot){FS_IN_RANGE, id, 2 * header}, FS_STRONG);
      return; /* one is enough to have the function's regions asked for their offers */
    }
  }
}

/* Whether the index is on that side when the comparison holds. */
static bool holds_when(LLVMIntPredicate predicate, unsigned index, enum side side) {
  bool less = (predicate - LLVMIntUGT) % 4 >= 2;
  return predicate <= LLVMIntNE ? predicate == LLVMIntNE : (less != index) == (side == BELOW);
}

/* Adds the requirements under which the test has one outcome, if there are such. */
static bool decide(struct plan *plan, struct test *test, enum side side) {
  struct fs_formula *formula = &plan->intervals.formula;
  const struct fs_node *node = &formula->region->body->nodes[test->node];
  uint32_t old_loads = plan->intervals.loads.count;
  struct fs_interval index =
                         fs_interval_of(&plan->intervals, LLVMGetOperand(node->value, test->index)),
                     limit = fs_interval_of(&plan->intervals,
                                            LLVMGetOperand(node->value, !test->index));
  if (!index.known || !limit.known || (node->opcode != LLVMICmp && !is_clamp(node, side)))
    return false;
  bool may_equal = true, is_unsigned = fs_calls_named(node->value, "llvm.u");
  if (node->opcode == LLVMICmp) {
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(node->value);
    test->outcome = holds_when(predicate, test->index, side);
    may_equal = predicate > LLVMIntNE && (predicate - LLVMIntUGT) % 2 == test->outcome;
    is_unsigned = predicate > LLVMIntNE && predicate < LLVMIntSGT;
  }
  struct fs_interval lower = side == BELOW ? index : limit, upper = side == BELOW ? limit : index;
  if (is_unsigned)
    fs_require_at_most(formula, fs_number(0), lower.low);
  fs_require_at_most(formula, fs_sum(formula, lower.high, fs_number(!may_equal)), upper.low);
  for (uint32_t i = old_loads; i < plan->intervals.loads.count; i++)
    formula->fails |= fs_threats_to(&plan->intervals, plan->intervals.loads.at[i]).count > 0;
  return !formula->fails;
}

static bool is_lower_limit(struct fs_term limit) {
  return limit.symbol == FS_NONE && limit.offset <= MOST_LOWER_LIMIT;
}

static bool share_limit(const struct test *a, const struct test *b) {
  return fs_same_term(a->limit, b->limit) || (is_lower_limit(a->limit) && is_lower_limit(b->limit));
}

static tests find_tests(const struct fs_offer *offer, fs_id header) {
  const struct fs_body *body = offer->region->body;
  struct fs_intervals intervals = fs_begin_intervals(offer->region, offer->hinter, offer->arena);
  tests found = {0};
  fs_each_in_nest (id, body, header) {
    fs_id index = found.count < MOST_TESTS ? index_of(body, id, header) : FS_NONE;
    if (index == FS_NONE || body->generic->values[id])
      continue;
    struct fs_interval limit =
        fs_interval_of(&intervals, LLVMGetOperand(body->nodes[id].value, !index));
    if (limit.known && fs_same_term(limit.low, limit.high))
      fs_push(offer->arena, found, {id, index, limit.low, false});
  }
  return found;
}

static bool offer_side(struct fs_offer *offer, fs_id header, tests all, const struct test *first,
                       enum side side) {
  const struct fs_node *node = &offer->region->body->nodes[first->node];
  bool is_signed = node->opcode != LLVMICmp || LLVMGetICmpPredicate(node->value) >= LLVMIntSGT;
  bool upper = first->limit.symbol == FS_NONE ? first->limit.offset > MOST_MARGIN : !is_signed;
  if (side == BELOW ? is_lower_limit(first->limit) : upper)
    return false;
  struct plan plan = {.intervals = fs_begin_intervals(offer->region, offer->hinter, offer->arena)};
  fs_each (test, all) {
    struct fs_intervals before = plan.intervals;
    if (share_limit(test, first) && decide(&plan, test, side))
      fs_push(offer->arena, plan.tests, *test);
    else
      fs_rewind_intervals(&plan.intervals, &before);
  }
  if (plan.tests.count)
    fs_offer_plan(offer, (struct fs_slot){FS_IN_RANGE, plan.tests.at[0].node, 2 * header + side},
                  &plan, sizeof plan);
  return plan.tests.count;
}

static void offer(struct fs_offer *offer) {
  const struct fs_region *region = offer->region;
  bool wanted = false;
  fs_each_of_kind (slot, region->body->wanted, FS_IN_RANGE)
    wanted = true;
  int offers = 0;
  fs_each (header, region->blocks) {
    tests all =
        wanted && fs_is_outermost(region, *header) ? find_tests(offer, *header) : (tests){0};
    fs_each (test, all) {
      const struct test *first = all.at;
      while (!share_limit(first, test))
        first++;
      for (enum side side = BELOW; side <= ABOVE && first == test && offers < MOST_OFFERS; side++)
        offers += offer_side(offer, *header, all, first, side);
    }
  }
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  const struct plan *plan = fs_plan_in(seeds->region, slot);
  fs_each (test, plan->tests)
    if (seeds->body->nodes[test->node].opcode == LLVMICmp)
      fs_seed_node(seeds, test->node, LLVMConstInt(LLVMTypeOf(constant), test->outcome, false));
}

/* A branch on several tests stays until all are known. Each is credited with a part of it. */
static void price(struct fs_pricing *pricing) {
  const struct fs_body *body = pricing->walk->body;
  fs_each_of_kind (fact, pricing->spec->binding, FS_IN_RANGE) {
    const struct plan *plan =
        fs_plan_in(pricing->walk->region, fs_slot_at(body->program, fact->slot));
    double most = 0;
    fs_each (test, plan->tests) {
      fs_id block = body->nodes[test->node].block, loop = body->blocks[block].loop;
      pricing->spec->saved_cycles += FS_BRANCH_CYCLES * pricing->weights.frequency[block];
      if (fs_is_simple_loop(body, loop))
        most = fs_max(most, fs_nest_cycles(pricing, loop));
    }
    pricing->spec->saved_cycles += straightened_share * most;
  }
}

static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  fs_each_of_kind (fact, copy->spec->binding, FS_IN_RANGE) {
    const struct plan *plan = fs_plan_in(copy->walk->region, fs_slot_at(body->program, fact->slot));
    fs_each (test, plan->tests) {
      LLVMValueRef value = copy->values[test->node];
      fs_id loop = body->blocks[body->nodes[test->node].block].loop;
      if (value && body->nodes[test->node].opcode != LLVMICmp)
        LLVMReplaceAllUsesWith(value, LLVMGetOperand(value, test->index));
      if (!fs_loop_is_marked(body, loop, "llvm.loop.isvectorized"))
        fs_renew_loop(copy, loop);
    }
  }
}

static const char *describe_operand(const struct fs_body *body, struct fs_arena *arena,
                                    struct fs_slot slot, bool limit) {
  LLVMValueRef value =
      LLVMGetOperand(body->nodes[slot.a].value, index_of(body, slot.a, slot.b / 2) != limit);
  return LLVMIsAConstant(value)
             ? fs_describe_constant(body->program, arena, value)
             : fs_describe_number(body, arena, value, limit ? "its limit" : "an index");
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  return describe_operand(body, arena, slot, false);
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  return fs_format(arena, "stays %s %s", slot.b % 2 == BELOW ? "below" : "above",
                   describe_operand(body, arena, slot, true));
}

const struct fs_fact_kind fs_in_range_kind = {.want = want,
                                              .offer = offer,
                                              .read = fs_read_formula,
                                              .test_cycles = fs_formula_cycles,
                                              .code = "in-range",
                                              .likelihood = fs_unmeasured_likelihood,
                                              .assume = assume,
                                              .price = price,
                                              .apply = {apply},
                                              .describe = describe,
                                              .name = name,
                                              .is_phrase = true};
