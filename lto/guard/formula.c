#include "lto/guard/formula.h"

#include "lto/guard/early.h"

/* No symbol or offset passes this, so a sum of a few is far from overflow. */
#define LARGE (INT64_C(1) << 48)

enum operation { VALUE, ADDRESS, NARROWED, SUM, DIFFERENCE, PRODUCT, QUOTIENT, LESSER, GREATER };

struct fs_symbol_rule {
  enum operation operation;
  struct fs_term a, b;
  fs_id node;            /* of a value or an address */
  LLVMValueRef constant; /* of an address that is no node */
  int64_t least, most;
};

/* a <= b */
struct fs_requirement {
  struct fs_term a, b;
  bool is_unsigned;
};

static int64_t least(const struct fs_formula *formula, struct fs_term term) {
  return term.offset + (term.symbol == FS_NONE ? 0 : formula->symbols.at[term.symbol].least);
}

static int64_t most(const struct fs_formula *formula, struct fs_term term) {
  return term.offset + (term.symbol == FS_NONE ? 0 : formula->symbols.at[term.symbol].most);
}

static int64_t magnitude(const struct fs_formula *formula, struct fs_term term) {
  return fs_max(-least(formula, term), most(formula, term));
}

static struct fs_term bare(struct fs_term term) {
  return (struct fs_term){term.symbol, 0};
}

static struct fs_term shifted(struct fs_formula *formula, struct fs_term term, int64_t offset) {
  term.offset += offset;
  formula->fails |= term.offset > LARGE || term.offset < -LARGE;
  return formula->fails ? fs_number(0) : term;
}

static struct fs_term intern(struct fs_formula *formula, struct fs_symbol_rule rule) {
  fs_each (known, formula->symbols)
    if (known->operation == rule.operation && fs_same_term(known->a, rule.a) &&
        fs_same_term(known->b, rule.b) && known->node == rule.node &&
        known->constant == rule.constant && known->least == rule.least && known->most == rule.most)
      return (struct fs_term){(fs_id)(known - formula->symbols.at), 0};
  fs_push(formula->arena, formula->symbols, rule);
  return (struct fs_term){formula->symbols.count - 1, 0};
}

/* Of two requirements on the same symbols, only the stronger stays. */
static void require(struct fs_formula *formula, struct fs_requirement new) {
  fs_each (old, formula->requirements)
    if (old->is_unsigned == new.is_unsigned && old->a.symbol == new.a.symbol &&
        old->b.symbol == new.b.symbol &&
        (new.is_unsigned ? old->a.offset == new.a.offset && old->b.offset == new.b.offset
                         : old->b.offset - old->a.offset <= new.b.offset - new.a.offset))
      return;
  fs_push(formula->arena, formula->requirements, new);
}

/* The same number, which the formula now requires to lie in [-limit, limit). */
static struct fs_term narrow(struct fs_formula *formula, struct fs_term term, int64_t limit) {
  if (least(formula, term) >= -limit && most(formula, term) <= limit)
    return term;
  formula->fails |= term.symbol == FS_NONE;
  require(formula, (struct fs_requirement){
                       {term.symbol, term.offset + limit}, fs_number(2 * limit - 1), true});
  return intern(formula, (struct fs_symbol_rule){NARROWED, term, fs_number(0),
                                                 .least = fs_max(least(formula, term), -limit),
                                                 .most = fs_min(most(formula, term), limit)});
}

static struct fs_term apply(struct fs_formula *formula, enum operation operation, struct fs_term a,
                            struct fs_term b, int64_t low, int64_t high) {
  return narrow(
      formula,
      intern(formula, (struct fs_symbol_rule){operation, a, b, .least = low, .most = high}), LARGE);
}

struct fs_term fs_term_of(struct fs_formula *formula, fs_id id) {
  const struct fs_node *node = &formula->region->body->nodes[id];
  bool widened = node->opcode == LLVMZExt || node->opcode == LLVMSExt;
  unsigned bits =
      LLVMGetIntTypeWidth(LLVMTypeOf(widened ? LLVMGetOperand(node->value, 0) : node->value));
  int64_t high = INT64_MAX >> (64 - bits), low = -high - 1;
  if (node->opcode == LLVMZExt)
    low = 0, high = LLVMGetNNeg(node->value) ? high : 2 * high + 1;
  LLVMValueRef mask = node->opcode == LLVMAnd ? LLVMGetOperand(node->value, 1) : NULL;
  if (mask && LLVMIsAConstantInt(mask) && LLVMConstIntGetSExtValue(mask) >= 0)
    low = 0, high = LLVMConstIntGetSExtValue(mask);
  struct fs_term term = intern(
      formula, (struct fs_symbol_rule){VALUE, fs_number(0), fs_number(0), id, NULL, low, high});
  return bits > 32 ? narrow(formula, term, INT32_MAX) : term;
}

static struct fs_term address_of(struct fs_formula *formula, LLVMValueRef pointer) {
  fs_id node = fs_node_of(formula->region->body, pointer);
  return intern(formula,
                (struct fs_symbol_rule){ADDRESS, fs_number(0), fs_number(0), node,
                                        node == FS_NONE ? pointer : NULL, INT64_MIN, INT64_MAX});
}

/* The operation modulo 2^64, for addresses. Nothing is known of its range. */
static struct fs_term wrapping(struct fs_formula *formula, enum operation operation,
                               struct fs_term a, struct fs_term b) {
  if (b.symbol == FS_NONE)
    return (struct fs_term){a.symbol, a.offset + (operation == SUM ? b.offset : -b.offset)};
  return intern(formula,
                (struct fs_symbol_rule){operation, a, b, .least = INT64_MIN, .most = INT64_MAX});
}

/* Both must lie in the lower half of memory, so that they are ordered as the distance says. */
struct fs_term fs_distance(struct fs_formula *formula, LLVMValueRef from, LLVMValueRef to) {
  if (from == to)
    return fs_number(0);
  struct fs_term start = address_of(formula, from), end = address_of(formula, to);
  require(formula, (struct fs_requirement){fs_number(0), start, false});
  require(formula, (struct fs_requirement){fs_number(0), end, false});
  return narrow(formula, wrapping(formula, DIFFERENCE, end, start), INT32_MAX);
}

struct fs_term fs_sum(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  struct fs_term x = bare(a.symbol < b.symbol ? a : b), y = bare(a.symbol < b.symbol ? b : a);
  if (y.symbol != FS_NONE)
    x = apply(formula, SUM, x, y, least(formula, x) + least(formula, y),
              most(formula, x) + most(formula, y));
  return shifted(formula, shifted(formula, x, a.offset), b.offset);
}

struct fs_term fs_difference(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  if (a.symbol == b.symbol)
    return shifted(formula, fs_number(a.offset), -b.offset);
  return fs_sum(formula, a, fs_product(formula, b, fs_number(-1)));
}

struct fs_term fs_product(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  if (a.symbol > b.symbol)
    return fs_product(formula, b, a);
  if ((double)magnitude(formula, a) * (double)magnitude(formula, b) > 0x1p62)
    a = narrow(formula, a, INT64_C(1) << 31), b = narrow(formula, b, INT64_C(1) << 31);
  if (formula->fails || fs_same_term(b, fs_number(0)))
    return fs_number(0);
  int64_t offset = 0;
  if (b.symbol == FS_NONE) { /* the offsets stay outside, where they can be compared */
    if (__builtin_mul_overflow(a.offset, b.offset, &offset))
      offset = 2 * LARGE;
    a = bare(a);
    if (a.symbol == FS_NONE || b.offset == 1)
      return shifted(formula, a, offset);
    const struct fs_symbol_rule *rule = &formula->symbols.at[a.symbol];
    if (b.offset == -1 && rule->operation == PRODUCT && fs_same_term(rule->b, b))
      return shifted(formula, rule->a, offset);
  }
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (int corner = 0; corner < 4; corner++) {
    int64_t value;
    formula->fails |= __builtin_mul_overflow((corner & 1 ? most : least)(formula, a),
                                             (corner & 2 ? most : least)(formula, b), &value);
    low = fs_min(low, value), high = fs_max(high, value);
  }
  return shifted(formula, apply(formula, PRODUCT, a, b, low, high), offset);
}

struct fs_term fs_quotient(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  b = fs_greater(formula, b, fs_number(1));
  if (fs_same_term(b, fs_number(1)))
    return a;
  if (a.symbol == FS_NONE && b.symbol == FS_NONE)
    return fs_number(a.offset / b.offset);
  return apply(formula, QUOTIENT, a, b, fs_min(least(formula, a), 0), fs_max(most(formula, a), 0));
}

/* Whether `choice` is the lesser or the greater of two terms, and one of those settles that it lies
 * on that side of `other`. */
static bool is_settled(const struct fs_formula *formula, enum operation operation,
                       struct fs_term choice, struct fs_term other) {
  if (choice.symbol == FS_NONE || formula->symbols.at[choice.symbol].operation != operation)
    return false;
  for (int i = 0; i < 2; i++) {
    struct fs_symbol_rule rule = formula->symbols.at[choice.symbol];
    struct fs_term operand = i ? rule.a : rule.b;
    int64_t lead = operand.offset + choice.offset - other.offset;
    if (operand.symbol == other.symbol && (operation == LESSER ? lead <= 0 : lead >= 0))
      return true;
  }
  return false;
}

static bool is_at_most(const struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  if (a.symbol == b.symbol)
    return a.offset <= b.offset;
  return most(formula, a) <= least(formula, b) || is_settled(formula, LESSER, a, b) ||
         is_settled(formula, GREATER, b, a);
}

static struct fs_term choose(struct fs_formula *formula, enum operation operation, struct fs_term a,
                             struct fs_term b) {
  bool lesser = operation == LESSER;
  if (is_at_most(formula, a, b) || is_at_most(formula, b, a))
    return is_at_most(formula, a, b) == lesser ? a : b;
  int64_t lows[] = {least(formula, a), least(formula, b)},
          highs[] = {most(formula, a), most(formula, b)};
  return apply(formula, operation, a, b, lows[(lows[1] < lows[0]) == lesser],
               highs[(highs[1] < highs[0]) == lesser]);
}

struct fs_term fs_lesser(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  return choose(formula, LESSER, a, b);
}

struct fs_term fs_greater(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  return choose(formula, GREATER, a, b);
}

void fs_require_at_most(struct fs_formula *formula, struct fs_term a, struct fs_term b) {
  formula->fails |= is_at_most(formula, (struct fs_term){b.symbol, b.offset + 1}, a);
  if (!is_at_most(formula, a, b))
    require(formula, (struct fs_requirement){a, b, false});
}

/* They overlap if the last byte of `b` lies at most the sum of their spans past the first of `a`.
 * That holds modulo 2^64 too. */
void fs_require_apart(struct fs_formula *formula, struct fs_extent a, struct fs_extent b) {
  struct fs_term ahead = fs_difference(formula, b.last, a.first),
                 spans = fs_sum(formula, ahead, fs_difference(formula, a.last, b.first));
  formula->fails |= a.base == b.base && is_at_most(formula, fs_number(0), ahead) &&
                    is_at_most(formula, b.first, a.last);
  if (a.base != b.base)
    ahead = wrapping(
        formula, SUM,
        wrapping(formula, DIFFERENCE, address_of(formula, b.base), address_of(formula, a.base)),
        ahead);
  require(formula, (struct fs_requirement){
                       fs_sum(formula, fs_greater(formula, spans, fs_number(0)), fs_number(1)),
                       ahead, true});
}

struct building {
  const struct fs_formula *formula;
  struct fs_early early;
  LLVMTypeRef word;
  LLVMValueRef *symbols;
};

static LLVMValueRef build_term(struct building *building, struct fs_term term);

/* Each value is frozen. One that is poison must not decide the requirements on the others. */
static LLVMValueRef build_symbol(struct building *building, const struct fs_symbol_rule *rule) {
  LLVMBuilderRef builder = building->early.site.builder;
  if (rule->operation == VALUE || rule->operation == ADDRESS) {
    LLVMValueRef value =
        rule->constant ? rule->constant
                       : LLVMBuildFreeze(builder, fs_build_early(&building->early, rule->node), "");
    if (rule->operation == ADDRESS)
      return LLVMBuildPtrToInt(builder, value, building->word, "");
    return LLVMBuildSExtOrBitCast(builder, value, building->word, "");
  }
  LLVMValueRef a = build_term(building, rule->a), b = build_term(building, rule->b);
  switch (rule->operation) {
  case SUM:
    return LLVMBuildAdd(builder, a, b, "");
  case DIFFERENCE:
    return LLVMBuildSub(builder, a, b, "");
  case PRODUCT:
    return LLVMBuildMul(builder, a, b, "");
  case QUOTIENT: /* the divisor's range holds only if the requirements do */
    return LLVMBuildSDiv(
        builder, a,
        LLVMBuildSelect(builder,
                        LLVMBuildICmp(builder, LLVMIntSGT, b, LLVMConstNull(building->word), ""), b,
                        LLVMConstInt(building->word, 1, false), ""),
        "");
  case LESSER:
  case GREATER:
    return LLVMBuildSelect(
        builder,
        LLVMBuildICmp(builder, rule->operation == LESSER ? LLVMIntSLT : LLVMIntSGT, a, b, ""), a, b,
        "");
  default:
    return a;
  }
}

static LLVMValueRef build_term(struct building *building, struct fs_term term) {
  LLVMValueRef offset = LLVMConstInt(building->word, (uint64_t)term.offset, true);
  if (term.symbol == FS_NONE)
    return offset;
  LLVMValueRef *symbol = &building->symbols[term.symbol];
  if (!*symbol)
    *symbol = build_symbol(building, &building->formula->symbols.at[term.symbol]);
  return term.offset ? LLVMBuildAdd(building->early.site.builder, *symbol, offset, "") : *symbol;
}

static bool is_superseded(const struct fs_formula *formula, const struct fs_requirement *old) {
  for (const struct fs_requirement *new = old + 1;
       !old->is_unsigned && new < formula->requirements.at + formula->requirements.count; new++)
    if (!new->is_unsigned && new->a.symbol == old->a.symbol && new->b.symbol == old->b.symbol)
      return true;
  return false;
}

LLVMValueRef fs_build_formula(const struct fs_formula *formula, struct fs_test_site site) {
  LLVMContextRef context = site.region->body->program->context;
  struct building building = {formula, {.site = site}, .word = LLVMInt64TypeInContext(context)};
  building.symbols = fs_new(&building.early.arena, LLVMValueRef, formula->symbols.count + 1);
  LLVMValueRef all = LLVMConstAllOnes(LLVMInt1TypeInContext(context));
  fs_require_harmless_callback(&building.early);
  fs_each (requirement, formula->requirements) {
    if (is_superseded(formula, requirement))
      continue;
    LLVMValueRef a = build_term(&building, requirement->a);
    LLVMValueRef b = build_term(&building, requirement->b);
    all = LLVMBuildAnd(
        site.builder, all,
        LLVMBuildICmp(site.builder, requirement->is_unsigned ? LLVMIntULE : LLVMIntSLE, a, b, ""),
        "");
  }
  return fs_end_early(&building.early, all);
}
