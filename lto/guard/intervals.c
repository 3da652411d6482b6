#include "lto/guard/intervals.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/guard/early.h"
#include "lto/guard/guard.h"
#include "lto/hints/secrets.h"
#include "lto/prove/memory.h"

enum { MOST_NARROW_BITS = 16, MOST_SHIFT = 31, MOST_MERGED = 16 };

static const struct fs_interval unknown = {0};

static struct fs_interval bound(struct fs_intervals *intervals, LLVMValueRef value);

static const struct fs_body *body_of(const struct fs_intervals *intervals) {
  return intervals->formula.region->body;
}

static struct fs_interval between(struct fs_term low, struct fs_term high) {
  return (struct fs_interval){true, NULL, low, high};
}

static struct fs_interval exactly(int64_t number) {
  return between(fs_number(number), fs_number(number));
}

static struct fs_interval any_unsigned(unsigned bits) {
  return bits > MOST_NARROW_BITS ? unknown
                                 : between(fs_number(0), fs_number((INT64_C(1) << bits) - 1));
}

static struct fs_interval at(LLVMValueRef base) {
  return (struct fs_interval){true, base, fs_number(0), fs_number(0)};
}

static bool is_number(struct fs_interval interval) {
  return interval.known && !interval.base;
}

static bool is_point(struct fs_interval interval) {
  return interval.known && fs_same_term(interval.low, interval.high);
}

static unsigned bits_of(LLVMValueRef value) {
  return fs_is_pointer(value) ? 64 : LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

/* While a phi's step is being bounded, the phi stands as the base of what is added to it. */
static bool is_relative(const struct fs_intervals *intervals, struct fs_interval interval) {
  return interval.base &&
         fs_contains(intervals->open_phis, fs_node_of(body_of(intervals), interval.base));
}

/* ---- Arithmetic ---- */

static struct fs_interval add(struct fs_formula *formula, struct fs_interval a,
                              struct fs_interval b) {
  if (!a.known || !b.known || (a.base && b.base))
    return unknown;
  return (struct fs_interval){true, a.base ? a.base : b.base, fs_sum(formula, a.low, b.low),
                              fs_sum(formula, a.high, b.high)};
}

static struct fs_interval scale(struct fs_formula *formula, struct fs_interval a,
                                struct fs_term factor) {
  struct fs_term x = fs_product(formula, a.low, factor), y = fs_product(formula, a.high, factor);
  if (factor.symbol == FS_NONE)
    return factor.offset < 0 ? between(y, x) : between(x, y);
  return between(fs_lesser(formula, x, y), fs_greater(formula, x, y));
}

/* The same pointer, as an offset from another base. */
static struct fs_interval rebase(struct fs_intervals *intervals, struct fs_interval interval,
                                 LLVMValueRef base) {
  if (!interval.known || interval.base == base)
    return interval;
  if (!base || !interval.base || is_relative(intervals, interval) ||
      is_relative(intervals, at(base)))
    return unknown;
  struct fs_term distance = fs_distance(&intervals->formula, base, interval.base);
  interval.base = base;
  return add(&intervals->formula, interval, between(distance, distance));
}

static struct fs_interval either(struct fs_intervals *intervals, struct fs_interval a,
                                 struct fs_interval b) {
  b = a.known ? rebase(intervals, b, a.base) : unknown;
  if (!b.known)
    return unknown;
  return (struct fs_interval){true, a.base, fs_lesser(&intervals->formula, a.low, b.low),
                              fs_greater(&intervals->formula, a.high, b.high)};
}

static struct fs_interval multiply(struct fs_intervals *intervals, struct fs_interval a,
                                   struct fs_interval b) {
  if (!is_number(a) || !is_number(b))
    return unknown;
  if (is_point(a) && (!is_point(b) || a.low.symbol == FS_NONE))
    return scale(&intervals->formula, b, a.low);
  struct fs_interval low = scale(&intervals->formula, a, b.low);
  return either(intervals, low, scale(&intervals->formula, a, b.high));
}

static struct fs_interval negate(struct fs_formula *formula, struct fs_interval interval) {
  return is_number(interval) ? scale(formula, interval, fs_number(-1)) : unknown;
}

/* No term is large enough to wrap in 64 bits. */
static struct fs_interval fit(struct fs_formula *formula, struct fs_interval interval,
                              unsigned bits) {
  if (is_number(interval) && bits < 64) {
    int64_t most = INT64_MAX >> (64 - bits);
    fs_require_at_most(formula, fs_number(-most - 1), interval.low);
    fs_require_at_most(formula, interval.high, fs_number(most));
  }
  return interval;
}

static struct fs_interval not_negative(struct fs_formula *formula, struct fs_interval interval) {
  if (!is_number(interval))
    return unknown;
  fs_require_at_most(formula, fs_number(0), interval.low);
  return interval;
}

/* ---- Values that stay the same ---- */

static struct fs_cell cell_of(const struct fs_body *body, fs_id load) {
  const struct fs_node *node = &body->nodes[load];
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, LLVMGetOperand(node->value, 0));
  return (struct fs_cell){address.base, address.offset, LLVMTypeOf(node->value),
                          .tag = fs_tag_of(body, node)};
}

static bool is_inner_load(const struct fs_region *region, fs_id id) {
  return id != FS_NONE && region->body->nodes[id].opcode == LLVMLoad &&
         fs_is_plain_access(&region->body->nodes[id]) && fs_in_region(region, id);
}

/* Whether two values are one, or are loaded from the same place. */
static bool reads_alike(const struct fs_region *region, LLVMValueRef a, LLVMValueRef b) {
  fs_id first = fs_node_of(region->body, a), second = fs_node_of(region->body, b);
  if (a == b || !is_inner_load(region, first) || !is_inner_load(region, second))
    return a == b;
  struct fs_cell x = cell_of(region->body, first), y = cell_of(region->body, second);
  return x.offset == y.offset && x.type == y.type && reads_alike(region, x.base, y.base);
}

static fs_id first_load_like(struct fs_region *region, fs_id id) {
  const struct fs_body *body = region->body;
  for (fs_id other = region->start; other < fs_min(id, region->start + FS_MOST_SCANNED); other++)
    if (body->nodes[other].opcode == LLVMLoad &&
        reads_alike(region, body->nodes[other].value, body->nodes[id].value) &&
        fs_plan_early(region, other))
      return other;
  return id;
}

/* The node that a guard computes in its place, or FS_NONE. One load stands for all of a place. */
static fs_id early_form(struct fs_region *region, fs_id id) {
  if (is_inner_load(region, id)) {
    if (!fs_map_has(&region->early_forms, id))
      fs_map_put(region->body->arena, &region->early_forms, id, first_load_like(region, id));
    id = fs_map_get(&region->early_forms, id);
  }
  return fs_plan_early(region, id) ? id : FS_NONE;
}

static fs_ids find_writers(const struct fs_region *region, fs_id load) {
  const struct fs_body *body = region->body;
  struct fs_cell cell = cell_of(body, load);
  fs_id end = load + 1; /* no node from here on leads back to it */
  fs_each (block, region->blocks)
    fs_each_edge (edge, &body->blocks[*block])
      if (!fs_leaves_region(region, edge) && body->edges.at[edge].to <= *block &&
          body->blocks[body->edges.at[edge].to].first < end)
        end = fs_max(end, body->blocks[*block].end);
  fs_ids writers = {0};
  fs_each_in_region (id, region)
    if (id < end && fs_may_write(body, id, &cell))
      fs_push(body->arena, writers, id);
  return writers;
}

/* The nodes of the region that may write what a load reads, and may run before it does. */
static fs_ids writers_before(struct fs_region *region, fs_id load, struct fs_arena *arena) {
  if (!fs_map_has(&region->writer_ids, load)) {
    fs_ids found = find_writers(region, load);
    fs_map_put(region->body->arena, &region->writer_ids, load, region->writers.count);
    fs_push(region->body->arena, region->writers, found);
  }
  fs_ids writers = {0};
  fs_each (id, region->writers.at[fs_map_get(&region->writer_ids, load)])
    if (!fs_is_planned_callback(region, *id))
      fs_push(arena, writers, *id);
  return writers;
}

static bool stores_to(const struct fs_region *region, fs_id store, fs_id load) {
  const struct fs_node *node = &region->body->nodes[store];
  if (node->opcode != LLVMStore || !fs_is_plain_access(node))
    return false;
  struct fs_cell cell = cell_of(region->body, load);
  struct fs_llvm_address address =
      fs_llvm_address(region->body->program->llvm, LLVMGetOperand(node->value, 1));
  return address.base == cell.base && address.offset == cell.offset &&
         LLVMTypeOf(LLVMGetOperand(node->value, 0)) == cell.type;
}

static int times_doubted(const struct fs_intervals *intervals, fs_id id) {
  const struct fs_node *nodes = body_of(intervals)->nodes;
  int times = 0;
  fs_each (other, intervals->doubted)
    times += reads_alike(intervals->formula.region, nodes[*other].value, nodes[id].value);
  return times;
}

static bool assume_loads(struct fs_intervals *intervals, fs_id id) {
  if (fs_is_at_hand(intervals->formula.region, id))
    return true;
  const struct fs_node *node = &body_of(intervals)->nodes[id];
  if (--intervals->steps < 0 || times_doubted(intervals, id))
    return false;
  if (node->opcode == LLVMLoad && !fs_contains(intervals->loads, id))
    fs_push(intervals->formula.arena, intervals->loads, id);
  for (uint32_t i = 0; i < node->operand_count; i++)
    if (!assume_loads(intervals, node->operands[i]))
      return false;
  return true;
}

static struct fs_interval early_value(struct fs_intervals *intervals, fs_id early) {
  LLVMValueRef value = body_of(intervals)->nodes[early].value;
  if (fs_is_pointer(value))
    return at(value);
  struct fs_term term = fs_term_of(&intervals->formula, early);
  return between(term, term);
}

static struct fs_interval bound_invariant(struct fs_intervals *intervals, fs_id id) {
  const struct fs_body *body = body_of(intervals);
  fs_id early = early_form(intervals->formula.region, id);
  if (early == FS_NONE || !fs_is_public_ahead(intervals->hinter, body, id) ||
      !assume_loads(intervals, id))
    return unknown;
  return early_value(intervals, early);
}

/* ---- Operations ---- */

static struct fs_interval bound_element(struct fs_intervals *intervals, LLVMValueRef gep) {
  LLVMTargetDataRef layout = body_of(intervals)->program->layout;
  struct fs_interval result = bound(intervals, LLVMGetOperand(gep, 0));
  LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
  for (unsigned i = 1; result.known && i <= LLVMGetNumIndices(gep); i++) {
    LLVMValueRef index = LLVMGetOperand(gep, i);
    if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
      result = add(&intervals->formula, result,
                   exactly((int64_t)LLVMOffsetOfElement(layout, type, field)));
      type = LLVMStructGetTypeAtIndex(type, field);
      continue;
    }
    type = i > 1 ? LLVMGetElementType(type) : type;
    if (!fs_llvm_is_fixed_size(type) || LLVMABISizeOfType(layout, type) > INT32_MAX)
      return unknown;
    result = add(&intervals->formula, result,
                 multiply(intervals, bound(intervals, index),
                          exactly((int64_t)LLVMABISizeOfType(layout, type))));
  }
  return result;
}

/* The second operand if it is a constant that is not negative, or -1. */
static int64_t constant_of(const struct fs_node *node) {
  LLVMValueRef constant = node->operand_count > 1 ? LLVMGetOperand(node->value, 1) : NULL;
  int64_t value = constant && LLVMIsAConstantInt(constant) && fs_is_scalar(LLVMTypeOf(constant))
                      ? LLVMConstIntGetSExtValue(constant)
                      : -1;
  return value < 0 || value > INT32_MAX ? -1 : value;
}

static struct fs_interval divide(struct fs_formula *formula, struct fs_interval interval,
                                 int64_t divisor) {
  interval = not_negative(formula, interval);
  return interval.known ? between(fs_quotient(formula, interval.low, fs_number(divisor)),
                                  fs_quotient(formula, interval.high, fs_number(divisor)))
                        : unknown;
}

static struct fs_interval bound_clamp(struct fs_intervals *intervals, LLVMValueRef call) {
  struct fs_formula *formula = &intervals->formula;
  bool is_unsigned = fs_calls_named(call, "llvm.umin.") || fs_calls_named(call, "llvm.umax."),
       lesser = fs_calls_named(call, "llvm.umin.") || fs_calls_named(call, "llvm.smin.");
  if (!is_unsigned && !lesser && !fs_calls_named(call, "llvm.smax."))
    return unknown;
  struct fs_interval a = bound(intervals, LLVMGetOperand(call, 0)),
                     b = bound(intervals, LLVMGetOperand(call, 1));
  if (is_unsigned)
    a = not_negative(formula, a), b = not_negative(formula, b);
  if (!is_number(a) || !is_number(b))
    return unknown;
  struct fs_term low = (lesser ? fs_lesser : fs_greater)(formula, a.low, b.low);
  return between(low, (lesser ? fs_lesser : fs_greater)(formula, a.high, b.high));
}

/* What it would give with integers of any size. */
static struct fs_interval bound_arithmetic(struct fs_intervals *intervals,
                                           const struct fs_node *node) {
  struct fs_formula *formula = &intervals->formula;
  struct fs_interval a = bound(intervals, LLVMGetOperand(node->value, 0));
  if (!a.known || node->opcode == LLVMTrunc)
    return is_number(a) ? a : unknown;
  struct fs_interval b = bound(intervals, LLVMGetOperand(node->value, 1));
  int64_t shift = constant_of(node);
  if (node->opcode == LLVMShl)
    b = shift >= 0 && shift <= MOST_SHIFT ? exactly(INT64_C(1) << shift) : unknown;
  if (node->opcode == LLVMShl || node->opcode == LLVMMul)
    return multiply(intervals, a, b);
  return add(formula, a, node->opcode == LLVMSub ? negate(formula, b) : b);
}

/* A result that breaks its flags is poison, which may be taken for any value. */
static struct fs_interval bound_operation(struct fs_intervals *intervals,
                                          const struct fs_node *node) {
  struct fs_formula *formula = &intervals->formula;
  LLVMValueRef value = node->value, first = node->operand_count ? LLVMGetOperand(value, 0) : NULL;
  int64_t constant = constant_of(node);
  struct fs_interval result;
  switch (node->opcode) {
  case LLVMGetElementPtr:
    return bound_element(intervals, value);
  case LLVMOr: /* with no carry, it is a sum that cannot wrap */
    return LLVMGetIsDisjoint(value) ? bound_arithmetic(intervals, node) : unknown;
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMShl:
  case LLVMTrunc:
    result = bound_arithmetic(intervals, node);
    return LLVMGetNSW(value) ? result : fit(formula, result, bits_of(value));
  case LLVMXor:
    if (!LLVMIsAConstantInt(LLVMGetOperand(value, 1)) ||
        LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1)) != -1)
      return unknown;
    return add(formula, negate(formula, bound(intervals, first)), exactly(-1));
  case LLVMSExt:
  case LLVMZExt:
    if (node->opcode == LLVMZExt && bits_of(first) <= MOST_NARROW_BITS && !LLVMGetNNeg(value))
      return any_unsigned(bits_of(first));
    result = bound(intervals, first);
    if (node->opcode == LLVMZExt && !LLVMGetNNeg(value))
      return not_negative(formula, result);
    return is_number(result) ? result : unknown;
  case LLVMAnd:
    return constant < 0 ? unknown : between(fs_number(0), fs_number(constant));
  case LLVMURem:
    return constant < 1 ? unknown : between(fs_number(0), fs_number(constant - 1));
  case LLVMUDiv:
  case LLVMSDiv:
    return constant < 1 ? unknown : divide(formula, bound(intervals, first), constant);
  case LLVMLShr:
  case LLVMAShr:
    if (node->opcode == LLVMLShr && constant > 0 && constant < bits_of(value) &&
        bits_of(value) - constant <= MOST_NARROW_BITS)
      return any_unsigned(bits_of(value) - (unsigned)constant);
    return constant < 0 || constant > MOST_SHIFT
               ? unknown
               : divide(formula, bound(intervals, first), INT64_C(1) << constant);
  case LLVMSelect:
    result = bound(intervals, LLVMGetOperand(value, 1));
    return either(intervals, result, bound(intervals, LLVMGetOperand(value, 2)));
  case LLVMCall:
    return bound_clamp(intervals, value);
  default:
    return unknown;
  }
}

/* ---- Loops ---- */

/* Over the edges that come from inside the phi's own loop, or over the others. */
static struct fs_interval bound_incoming(struct fs_intervals *intervals, const struct fs_node *phi,
                                         bool back) {
  const struct fs_body *body = body_of(intervals);
  struct fs_interval all = unknown;
  for (uint32_t i = 0; i < phi->operand_count; i++) {
    fs_id edge = fs_phi_edge(phi, i);
    if (edge == FS_NONE || fs_dominates(body, phi->block, body->edges.at[edge].from) != back)
      continue;
    struct fs_interval one = bound(intervals, LLVMGetOperand(phi->value, i));
    all = all.known ? either(intervals, all, one) : one;
    if (!all.known)
      break;
  }
  return all;
}

/* What one iteration adds to a phi of a loop's header, modulo its width. */
static struct fs_interval step_of(struct fs_intervals *intervals, fs_id id) {
  const struct fs_node *phi = &body_of(intervals)->nodes[id];
  fs_push(intervals->formula.arena, intervals->open_phis, id);
  struct fs_interval next = bound_incoming(intervals, phi, true);
  intervals->open_phis.count--;
  return next.known && next.base == phi->value ? between(next.low, next.high) : unknown;
}

/* A loop goes on only while `counter predicate limit`. */
struct exit_test {
  fs_id header, counter; /* a phi */
  LLVMValueRef limit;
  LLVMIntPredicate predicate;
  const struct fs_node *next; /* what is compared, if that is the counter's next value; or null */
  unsigned bits;              /* the fewest that the counter has on its way to the comparison */
  bool is_unsigned;           /* it is taken so on that way */
  bool decides;               /* the loop leaves the comparison's block by it alone */
};

static bool is_next_value(const struct fs_body *body, const struct fs_node *phi, fs_id id) {
  for (uint32_t i = 0; i < phi->operand_count; i++)
    if (fs_phi_edge(phi, i) != FS_NONE && phi->operands[i] != id &&
        fs_dominates(body, phi->block, body->edges.at[fs_phi_edge(phi, i)].from))
      return false;
  return true;
}

static bool find_counter(const struct fs_body *body, fs_id id, struct exit_test *test) {
  for (test->bits = 64; id != FS_NONE; id = body->nodes[id].operands[0]) {
    uint8_t opcode = body->nodes[id].opcode;
    if (!fs_is_scalar(LLVMTypeOf(body->nodes[id].value)))
      return false;
    test->bits = fs_min(test->bits, bits_of(body->nodes[id].value));
    test->is_unsigned |= opcode == LLVMZExt;
    if (opcode != LLVMZExt && opcode != LLVMSExt && opcode != LLVMTrunc)
      break;
  }
  for (fs_id phi = body->blocks[test->header].first;
       id != FS_NONE && body->nodes[phi].opcode == LLVMPHI; phi++)
    if (phi == id || is_next_value(body, &body->nodes[phi], id)) {
      test->counter = phi;
      test->next = phi == id ? NULL : &body->nodes[id];
      return true;
    }
  return false;
}

/* Whether the loop can end in no way but by one branch. */
static bool has_one_way_out(const struct fs_body *body, fs_id header) {
  uint32_t exits = 0;
  for (fs_id id = header; id < body->block_count; id++) {
    const struct fs_block *block = &body->blocks[id];
    if (!fs_in_loop(body, id, header))
      continue;
    fs_each_edge (edge, block)
      exits += !fs_in_loop(body, body->edges.at[edge].to, header);
    for (const struct fs_node *node = &body->nodes[block->first]; node < &body->nodes[block->end];
         node++)
      if (!fs_llvm_goes_on(node->value) || fs_llvm_is_atomic(node->value) ||
          (node->opcode == LLVMLoad && !fs_is_plain_access(node)))
        return false;
  }
  return exits == 1;
}

/* A counter that passed the limit of a `!=` would go on until it overflowed, which it may not. */
static bool must_meet_limit(const struct fs_body *body, const struct exit_test *test) {
  const struct fs_node *next = test->next;
  if (!next || !test->decides || next->operands[0] != test->counter ||
      test->bits != bits_of(next->value))
    return false;
  bool no_wrap = next->opcode == LLVMAdd
                     ? LLVMGetNSW(next->value)
                     : next->opcode == LLVMGetElementPtr && LLVMIsInBounds(next->value);
  return no_wrap && has_one_way_out(body, test->header);
}

/* The same test as `<`, for a counter that counts up by a constant. */
static void require_meeting(struct fs_intervals *intervals, const struct exit_test *test,
                            struct fs_interval start, int64_t step, struct fs_interval limit) {
  struct fs_formula *formula = &intervals->formula;
  const struct fs_body *body = body_of(intervals);
  fs_id node = fs_node_of(body, test->limit);
  bool outside = !fs_is_inside(body, node, test->header);
  if (outside && !(is_point(start) && is_point(limit)) && must_meet_limit(body, test))
    return;
  formula->fails |= !is_point(limit) && (!outside || step > 1);
  formula->fails |= !is_point(start) && step > 1;
  struct fs_term way = fs_difference(formula, limit.low, start.high);
  fs_require_at_most(formula, fs_number(test->next ? step : 0), way);
  fs_require_at_most(
      formula, way,
      fs_product(formula, fs_quotient(formula, way, fs_number(step)), fs_number(step)));
}

struct count {
  fs_id counter;
  struct fs_interval values, repeats;
};

/* A counter that counts down is negated on the way in and out. */
static struct count count_by(struct fs_intervals *intervals, const struct exit_test *test) {
  struct fs_formula *formula = &intervals->formula;
  const struct fs_node *phi = &body_of(intervals)->nodes[test->counter];
  struct fs_interval start = bound_incoming(intervals, phi, false),
                     step = step_of(intervals, test->counter);
  struct fs_interval limit = rebase(intervals, bound(intervals, test->limit), start.base);
  bool until_equal = test->predicate == LLVMIntNE;
  int order = (int)(test->predicate - LLVMIntUGT) % 4; /* >, >=, < or <= */
  if (!start.known || !step.known || !limit.known || test->predicate == LLVMIntEQ ||
      (start.base && (!fs_is_pointer(phi->value) || test->predicate >= LLVMIntSGT)) ||
      (until_equal && (!is_point(step) || step.low.symbol != FS_NONE)))
    return (struct count){0};
  LLVMValueRef base = start.base;
  start.base = limit.base = NULL;
  bool is_unsigned = !base && (test->is_unsigned || (!until_equal && test->predicate < LLVMIntSGT));
  if (is_unsigned)
    not_negative(formula, limit);
  struct fs_term sign = fs_number((until_equal ? step.low.offset < 0 : order < 2) ? -1 : 1);
  start = scale(formula, start, sign), limit = scale(formula, limit, sign);
  step = scale(formula, step, sign);
  fs_require_at_most(formula, fs_number(1), step.low);
  if (until_equal && !formula->fails)
    require_meeting(intervals, test, start, step.low.offset, limit);

  struct fs_term last = until_equal ? fs_difference(formula, limit.high, step.low)
                                    : fs_sum(formula, limit.high, fs_number(order % 2 ? 0 : -1));
  if (!test->next)
    last = fs_sum(formula, last, step.high);
  struct fs_interval values = between(start.low, until_equal && is_point(start) && is_point(limit)
                                                     ? last
                                                     : fs_greater(formula, start.high, last));
  struct fs_term repeats =
      fs_quotient(formula, fs_difference(formula, values.high, start.low), step.low);
  struct fs_interval compared = fit(
      formula, scale(formula, test->next ? add(formula, values, step) : values, sign), test->bits);
  if (is_unsigned)
    not_negative(formula, compared);
  values = scale(formula, values, sign);
  values.base = base;
  return (struct count){test->counter, values, between(fs_number(0), repeats)};
}

static LLVMIntPredicate relate(LLVMIntPredicate predicate, bool holds, bool swapped) {
  if (predicate <= LLVMIntNE)
    return (predicate == LLVMIntEQ) == holds ? LLVMIntEQ : LLVMIntNE;
  int place = (int)(predicate - LLVMIntUGT);
  return (LLVMIntPredicate)(LLVMIntUGT + (place ^ (holds ? 0 : 3) ^ (swapped ? 2 : 0)));
}

/* The loop goes on only if the condition has the outcome. */
static struct count count_while(struct fs_intervals *intervals, struct exit_test test, fs_id id,
                                bool outcome) {
  const struct fs_body *body = body_of(intervals);
  const struct fs_node *node = id == FS_NONE ? NULL : &body->nodes[id];
  struct count count = {0};
  for (uint32_t side = 0; node && side < 2 && !count.values.known && --intervals->steps > 0;
       side++) {
    struct fs_intervals before = *intervals;
    struct exit_test part = test;
    LLVMValueRef shortcut =
        node->opcode == LLVMSelect ? LLVMGetOperand(node->value, 1 + outcome) : NULL;
    if (node->opcode == LLVMICmp && find_counter(body, node->operands[side], &part)) {
      part.limit = LLVMGetOperand(node->value, !side);
      part.predicate = relate(LLVMGetICmpPredicate(node->value), outcome, side);
      count = count_by(intervals, &part);
    } else if (node->opcode == (outcome ? LLVMAnd : LLVMOr) ||
               (shortcut && LLVMIsAConstantInt(shortcut) && LLVMIsNull(shortcut) == outcome)) {
      part.decides = false;
      count = count_while(intervals, part, node->operands[shortcut && !outcome ? 2 * side : side],
                          outcome);
    }
    if (!count.values.known || intervals->formula.fails) {
      fs_rewind_intervals(intervals, &before);
      count = (struct count){0};
    }
  }
  return count;
}

/* By a test that each iteration passes before the next, from the latest back. */
static struct count count_loop(struct fs_intervals *intervals, fs_id header) {
  const struct fs_body *body = body_of(intervals);
  fs_id block = fs_loop_end(body, header) - 1;
  fs_each_predecessor (from, body, header)
    while (from >= header && !fs_dominates(body, block, from))
      block = body->blocks[block].dominator;
  struct count count = {0};
  for (; block != FS_NONE && block >= header && !count.values.known;
       block = body->blocks[block].dominator) {
    const struct fs_node *branch = fs_terminator(body, block);
    if (branch->opcode != LLVMBr || !fs_is_choice(branch) || body->blocks[block].loop != header)
      continue;
    const fs_id *edges = body->blocks[block].successors.at;
    bool stays = fs_in_loop(body, body->edges.at[edges[0]].to, header);
    if (stays != fs_in_loop(body, body->edges.at[edges[1]].to, header))
      count = count_while(intervals,
                          (struct exit_test){header, .predicate = LLVMIntEQ, .decides = true},
                          branch->operands[0], stays);
  }
  return count;
}

static struct fs_interval bound_counter(struct fs_intervals *intervals, fs_id id) {
  struct fs_formula *formula = &intervals->formula;
  const struct fs_node *phi = &body_of(intervals)->nodes[id];
  struct count count = count_loop(intervals, phi->block);
  if (!count.values.known || count.counter == id)
    return count.values;
  struct fs_interval added = multiply(intervals, step_of(intervals, id), count.repeats);
  return fit(formula, add(formula, bound_incoming(intervals, phi, false), added),
             bits_of(phi->value));
}

/* Phis that only pass on values which stay the same, as where LLVM has moved a reload. */
static struct fs_interval bound_merge(struct fs_intervals *intervals, fs_id id) {
  const struct fs_body *body = body_of(intervals);
  fs_id phis[MOST_MERGED] = {id};
  fs_ids seen = {phis, 1, MOST_MERGED};
  struct fs_interval all = unknown;
  for (uint32_t next = 0; next < seen.count; next++)
    for (uint32_t i = 0; i < body->nodes[phis[next]].operand_count; i++) {
      fs_id from = body->nodes[phis[next]].operands[i];
      if (fs_contains(seen, from))
        continue;
      bool early = fs_is_at_hand(intervals->formula.region, from);
      if (!early && body->nodes[from].opcode == LLVMPHI && seen.count < MOST_MERGED) {
        phis[seen.count++] = from;
        continue;
      }
      if (!early && early_form(intervals->formula.region, from) == FS_NONE)
        return unknown;
      struct fs_interval one = bound(intervals, LLVMGetOperand(body->nodes[phis[next]].value, i));
      all = all.known ? either(intervals, all, one) : one;
      if (!all.known)
        return unknown;
    }
  return all;
}

/* ---- Fields that count, as in `s->out[s->count++] = c` ---- */

static bool has_only_loops(const struct fs_region *region) {
  const struct fs_body *body = region->body;
  fs_each (block, region->blocks)
    fs_each_predecessor (from, body, *block)
      if (from >= *block && !fs_dominates(body, *block, from))
        return false;
  return true;
}

static bool assume_field(struct fs_intervals *intervals, fs_id load) {
  if (!fs_contains(intervals->loads, load))
    fs_push(intervals->formula.arena, intervals->loads, load);
  return assume_loads(intervals, body_of(intervals)->nodes[load].operands[0]);
}

/* The constant that a store adds to an earlier value of the field, or -1. */
static int64_t step_of_field(struct fs_intervals *intervals, fs_id store, fs_id load) {
  const struct fs_body *body = body_of(intervals);
  LLVMValueRef value = LLVMGetOperand(body->nodes[store].value, 0);
  fs_id sum = body->nodes[store].operands[0];
  struct fs_llvm_address next = {value, -1, false};
  if (fs_is_pointer(value))
    next = fs_llvm_address(body->program->llvm, value);
  else if (sum != FS_NONE && body->nodes[sum].opcode == LLVMAdd)
    next =
        (struct fs_llvm_address){LLVMGetOperand(value, 0), constant_of(&body->nodes[sum]), false};
  return reads_alike(intervals->formula.region, next.base, body->nodes[load].value) &&
                 assume_field(intervals, fs_node_of(body, next.base))
             ? next.offset
             : -1;
}

/* All its stores must lie in one loop that the region enters once, and outside any inner loop. */
static struct fs_interval bound_field(struct fs_intervals *intervals, fs_id id) {
  struct fs_formula *formula = &intervals->formula;
  const struct fs_body *body = body_of(intervals);
  fs_id early = times_doubted(intervals, id) == 1 ? early_form(formula->region, id) : FS_NONE;
  if (early == FS_NONE || !fs_is_public_ahead(intervals->hinter, body, id) ||
      !has_only_loops(formula->region) || !assume_field(intervals, id))
    return unknown;
  fs_id header = FS_NONE, around = body->blocks[formula->region->blocks.at[0]].loop;
  int64_t steps = 0;
  fs_ids writers = writers_before(formula->region, id, formula->arena);
  fs_each (writer, writers) {
    if (!stores_to(formula->region, *writer, id))
      continue;
    fs_id loop = body->blocks[body->nodes[*writer].block].loop;
    int64_t step = step_of_field(intervals, *writer, id);
    if (step < 0 || loop == around || loop == FS_NONE || (header != FS_NONE && header != loop) ||
        body->blocks[loop].outer_loop != around)
      return unknown;
    header = loop;
    steps += step;
  }
  fs_push(formula->arena, intervals->open_fields, id);
  struct fs_interval repeats =
      header == FS_NONE ? exactly(0) : count_loop(intervals, header).repeats;
  intervals->open_fields.count--;
  struct fs_interval added = multiply(intervals, add(formula, repeats, exactly(1)), exactly(steps));
  added.low = fs_number(0);
  return fit(formula, add(formula, early_value(intervals, early), added),
             bits_of(body->nodes[id].value));
}

/* ---- Any value ---- */

static struct fs_interval bound_by_kind(struct fs_intervals *intervals, fs_id id) {
  const struct fs_body *body = body_of(intervals);
  const struct fs_node *node = &body->nodes[id];
  if (!fs_in_region(intervals->formula.region, id))
    return unknown;
  if (node->opcode == LLVMLoad)
    return bound_field(intervals, id);
  if (node->opcode != LLVMPHI)
    return bound_operation(intervals, node);
  fs_each_predecessor (from, body, node->block)
    if (from >= node->block && !fs_dominates(body, node->block, from))
      return unknown; /* a cycle with two ways in */
  return body->blocks[node->block].loop == node->block ? bound_counter(intervals, id)
                                                       : bound_incoming(intervals, node, false);
}

static struct fs_interval bound_node(struct fs_intervals *intervals, fs_id id) {
  const struct fs_node *node = &body_of(intervals)->nodes[id];
  bool merges = node->opcode == LLVMPHI && !fs_is_at_hand(intervals->formula.region, id);
  struct fs_interval (*const ways[])(struct fs_intervals *, fs_id) = {
      merges ? bound_merge : bound_invariant, bound_by_kind};
  /* Elements of one array should share a base, even if each of them stays the same. */
  int first = node->opcode == LLVMGetElementPtr;
  for (int i = 0; i < 2; i++) {
    struct fs_intervals before = *intervals;
    struct fs_interval result = ways[i ^ first](intervals, id);
    if (result.known && !intervals->formula.fails)
      return result;
    fs_rewind_intervals(intervals, &before);
  }
  if (bits_of(node->value) > MOST_NARROW_BITS)
    return unknown;
  int64_t most = INT64_MAX >> (64 - bits_of(node->value));
  return between(fs_number(-most - 1), fs_number(most));
}

static struct fs_interval bound(struct fs_intervals *intervals, LLVMValueRef value) {
  const struct fs_body *body = body_of(intervals);
  LLVMTypeRef type = LLVMTypeOf(value);
  fs_id id = fs_node_of(body, value);
  bool pointer = fs_is_pointer(value);
  if (--intervals->steps < 0 || (pointer ? LLVMGetPointerAddressSpace(type) != 0
                                         : LLVMGetTypeKind(type) != LLVMIntegerTypeKind ||
                                               (bits_of(value) > 32 && bits_of(value) != 64)))
    return unknown;
  if (fs_contains(intervals->open_phis, id))
    return at(value);
  if (fs_contains(intervals->open_fields, id))
    return unknown;
  struct fs_llvm_address address = pointer ? fs_llvm_address(body->program->llvm, value)
                                           : (struct fs_llvm_address){.base = value};
  int64_t number = LLVMIsAConstantInt(value) ? LLVMConstIntGetSExtValue(value) : address.offset;
  if (number < INT32_MIN || number > UINT32_MAX)
    return unknown;
  if (address.base != value)
    return add(&intervals->formula, bound(intervals, address.base), exactly(number));
  if (id != FS_NONE)
    return bound_node(intervals, id);
  if (LLVMIsAConstantInt(value))
    return exactly(number);
  return LLVMIsAGlobalVariable(value) && !LLVMIsThreadLocal(value) ? at(value) : unknown;
}

bool fs_has_intervals(const struct fs_program *program) {
  return LLVMPointerSize(program->layout) == 8;
}

struct fs_intervals fs_begin_intervals(struct fs_region *region, const struct fs_hinter *hinter,
                                       struct fs_arena *arena) {
  return (struct fs_intervals){{region, .arena = arena}, .hinter = hinter};
}

void fs_rewind_intervals(struct fs_intervals *intervals, const struct fs_intervals *earlier) {
  intervals->formula.requirements.count = earlier->formula.requirements.count;
  intervals->formula.fails = earlier->formula.fails;
  intervals->loads.count = earlier->loads.count;
}

static struct fs_interval conclude(struct fs_intervals *intervals,
                                   const struct fs_intervals *before, struct fs_interval result) {
  if (result.known && !intervals->formula.fails)
    return result;
  fs_rewind_intervals(intervals, before);
  return unknown;
}

struct fs_interval fs_interval_of(struct fs_intervals *intervals, LLVMValueRef value) {
  struct fs_intervals before = *intervals;
  intervals->steps = FS_MOST_SCANNED;
  return conclude(intervals, &before, bound(intervals, value));
}

struct fs_interval fs_repeats_of(struct fs_intervals *intervals, fs_id header) {
  struct fs_intervals before = *intervals;
  intervals->steps = FS_MOST_SCANNED;
  return conclude(intervals, &before, count_loop(intervals, header).repeats);
}

fs_ids fs_threats_to(const struct fs_intervals *intervals, fs_id load) {
  struct fs_region *region = intervals->formula.region;
  fs_ids writers = writers_before(region, load, intervals->formula.arena), threats = {0};
  fs_each (writer, writers)
    if (!times_doubted(intervals, load) || !stores_to(region, *writer, load))
      fs_push(intervals->formula.arena, threats, *writer);
  return threats;
}
