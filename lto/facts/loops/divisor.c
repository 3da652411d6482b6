/* A divisor stays the same throughout a loop nest, so the clone multiplies by its reciprocal. The
 * slot's `a` is the first node of the nest's header. No value is recorded, and the guard tests only
 * that the loop is long enough to pay for working out the reciprocal.
 *
 * The method is Granlund and Montgomery's, "Division by invariant integers using multiplication"
 * (1994), and is exact for every dividend and every divisor but 0. The reciprocal may be worked out
 * where the loop would not have divided, so that of 0 or of poison does not trap. A divisor that
 * the loop might overwrite is compared with the last one, and gets a new reciprocal if it differs.
 */
#include "lto/bridge/edit.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/loops/nest.h"
#include "lto/guard/intervals.h"
#include "lto/hints/demand.h"
#include "lto/hints/secrets.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { LEAST_DIVISIONS = 16, MOST_CHAIN = 32 };

/* Cycles that a division takes in the clone, and that a reciprocal takes; for 32 bits and for 64.
 */
static const double divide_cycles[] = {6, 8}, reciprocal_cycles[] = {25, 70};
static const double long_loop_likelihood = 0.75;

static unsigned bits_of(LLVMValueRef value) {
  return LLVMGetIntTypeWidth(LLVMTypeOf(value));
}

static bool leads_to(const struct fs_body *body, fs_id id, fs_id goal, int *steps) {
  if (!fs_is_inside(body, id, body->blocks[body->nodes[goal].block].loop) || --*steps < 0)
    return false;
  const struct fs_node *node = &body->nodes[id];
  for (uint32_t i = 0; (node->pure || node->opcode == LLVMPHI) && i < node->operand_count; i++)
    if (node->operands[i] == goal || leads_to(body, node->operands[i], goal, steps))
      return true;
  return false;
}

/* A divisor that is loaded again in each iteration, where a store might have changed it. */
static bool is_reloaded(const struct fs_body *body, fs_id id, fs_id header) {
  const struct fs_node *node = &body->nodes[id];
  if (node->opcode == LLVMZExt || node->opcode == LLVMSExt)
    return fs_is_inside(body, node->operands[0], header) &&
           is_reloaded(body, node->operands[0], header);
  return node->opcode == LLVMLoad && fs_is_plain_access(node) &&
         !fs_is_inside(body, node->operands[0], header);
}

/* A division that waits for its own last result is as quick as the multiplications would be. */
static bool is_candidate(const struct fs_body *body, fs_id id, fs_id header) {
  const struct fs_node *node = &body->nodes[id];
  return fs_is_division(node) && node->operands[1] != FS_NONE &&
         LLVMGetTypeKind(LLVMTypeOf(node->value)) == LLVMIntegerTypeKind &&
         (bits_of(node->value) <= 32 || bits_of(node->value) == 64) &&
         body->nodes[node->operands[1]].opcode != LLVMInvoke &&
         (!fs_is_inside(body, node->operands[1], header) ||
          is_reloaded(body, node->operands[1], header)) &&
         !leads_to(body, id, id, &(int){MOST_CHAIN});
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  if (!body->loop_count || !fs_has_intervals(body->program))
    return;
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    for (fs_id header = body->blocks[body->nodes[id].block].loop;
         header != FS_NONE && is_candidate(body, id, header);
         header = body->blocks[header].outer_loop)
      fs_want(body, (struct fs_slot){FS_DIVISOR, body->blocks[header].first, FS_NONE}, FS_STRONG);
}

/* With no profile to weigh the two, a divisor that has likely constants is left to those. */
static bool is_hinted(struct fs_hinter *hinter, const struct fs_body *body, fs_id id) {
  while (body->nodes[id].pure && body->nodes[id].operand_count == 1 &&
         body->nodes[id].operands[0] != FS_NONE)
    id = body->nodes[id].operands[0];
  return !fs_seeks_measured_facts(hinter, body) && fs_node_has_hint(hinter, body, id);
}

/* A nest needs no test, and nor does a loop that a profile has counted but a guard cannot. */
static void offer_nest(struct fs_offer *offer, struct fs_slot slot) {
  const struct fs_body *body = offer->region->body;
  fs_id header = body->nodes[slot.a].block;
  int64_t divisions = 0;
  bool nested = false;
  fs_each_in_nest (id, body, header)
    if (is_candidate(body, id, header)) {
      if (!fs_is_public_ahead(offer->hinter, body, body->nodes[id].operands[1]) ||
          is_hinted(offer->hinter, body, body->nodes[id].operands[1]))
        return;
      divisions++;
      nested |= body->blocks[body->nodes[id].block].loop != header;
    }
  struct fs_intervals intervals = fs_begin_intervals(offer->region, offer->hinter, offer->arena);
  struct fs_interval repeats = nested ? (struct fs_interval){0} : fs_repeats_of(&intervals, header);
  if (repeats.known)
    fs_require_at_most(&intervals.formula, fs_number(LEAST_DIVISIONS / fs_max(divisions, 1)),
                       repeats.high);
  if (intervals.formula.fails ||
      !(repeats.known || nested || fs_seeks_measured_facts(offer->hinter, body)))
    return;
  if (intervals.formula.requirements.count)
    fs_offer_plan(offer, slot, &intervals.formula, sizeof intervals.formula);
  else
    fs_offer(offer, fs_slot_id(body->program, slot),
             LLVMConstAllOnes(LLVMInt1TypeInContext(body->program->context)));
}

static void offer(struct fs_offer *offer) {
  const struct fs_body *body = offer->region->body;
  fs_each_of_kind (wanted, body->wanted, FS_DIVISOR) {
    struct fs_slot slot = fs_slot_at(body->program, wanted->slot);
    if (fs_is_outermost(offer->region, body->nodes[slot.a].block))
      offer_nest(offer, slot);
  }
}

static double likelihood(struct fs_hinter *hinter, const struct fs_body *body, struct fs_slot slot,
                         fs_binding given) {
  (void)hinter;
  return fs_bound_to(body->program, given, fs_slot_id(body->program, slot)) ? 1
                                                                            : long_loop_likelihood;
}

/* A constant divisor has a better sequence. */
static bool is_replaced(const struct fs_walk *walk, fs_id id, fs_id header) {
  const struct fs_body *body = walk->body;
  return is_candidate(body, id, header) && walk->live_blocks[body->nodes[id].block] &&
         !fs_operand(walk, &body->nodes[id], 1);
}

/* Whether the divisor may differ between iterations. If the clone knows that the nest's stores are
 * apart from its fields, LLVM hoists the divisor's load and the reciprocal. */
static bool may_change(const struct fs_body *body, fs_binding binding, fs_id id, fs_id header) {
  fs_each_of_kind (fact, binding, FS_APART)
    if (body->nodes[fs_slot_node(body, fact->slot)].block == header)
      return false;
  return fs_is_inside(body, body->nodes[id].operands[1], header);
}

static void price(struct fs_pricing *pricing) {
  const struct fs_body *body = pricing->walk->body;
  fs_each_of_kind (fact, pricing->spec->binding, FS_DIVISOR) {
    fs_id header = body->nodes[fs_slot_node(body, fact->slot)].block;
    fs_ids divisors = {0};
    fs_each_in_nest (id, body, header) {
      const struct fs_node *node = &body->nodes[id];
      /* A divisor that may change is compared in each iteration. Only a profile can show that the
       * loop is long enough to pay for that. */
      if (!is_replaced(pricing->walk, id, header) ||
          (may_change(body, pricing->spec->binding, id, header) &&
           !pricing->weights.body->profiled))
        continue;
      bool wide = bits_of(node->value) > 32;
      pricing->spec->saved_cycles +=
          (FS_DIVIDE_CYCLES - divide_cycles[wide]) * pricing->weights.frequency[node->block];
      if (!fs_contains(divisors, node->operands[1]))
        pricing->spec->saved_cycles -= reciprocal_cycles[wide];
      fs_push(pricing->walk->arena, divisors, node->operands[1]);
    }
  }
}

/* ---- The arithmetic ---- */

struct reciprocal {
  LLVMValueRef divisor; /* as the clone has it */
  bool is_signed;
  LLVMBuilderRef builder;
  LLVMTypeRef word, wide; /* of 32 or 64 bits, and of twice as many */
  LLVMValueRef sign, magnitude, factor, first_shift, last_shift;
};

static LLVMValueRef number(LLVMValueRef like, uint64_t value) {
  return LLVMConstInt(LLVMTypeOf(like), value, false);
}

static LLVMValueRef call(LLVMBuilderRef builder, const char *name, LLVMValueRef a, LLVMValueRef b) {
  LLVMTypeRef type = LLVMTypeOf(a);
  LLVMValueRef intrinsic = LLVMGetIntrinsicDeclaration(
      LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder))),
      LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(intrinsic), intrinsic,
                        (LLVMValueRef[]){a, b}, 2, "");
}

static LLVMValueRef leading_zeros(LLVMBuilderRef builder, LLVMValueRef value) {
  return call(builder, "llvm.ctlz", value,
              LLVMConstNull(LLVMInt1TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)))));
}

/* Negates the value where `sign` is all ones. */
static LLVMValueRef with_sign(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef sign) {
  return LLVMBuildSub(builder, LLVMBuildXor(builder, value, sign, ""), sign, "");
}

static LLVMValueRef sign_of(LLVMBuilderRef builder, LLVMValueRef value) {
  return LLVMBuildAShr(builder, value, number(value, bits_of(value) - 1), "");
}

/* rest * 2^64 / divisor, for rest < divisor, by long division in two digits of 32 bits. A division
 * of 128 bits would call a library. With the divisor's top bit set, a guess at a digit is at most 2
 * too large (Knuth, algorithm D). */
static LLVMValueRef long_quotient(const struct reciprocal *of, LLVMValueRef rest) {
  LLVMBuilderRef builder = of->builder;
  LLVMValueRef shift = leading_zeros(builder, of->magnitude), half = number(rest, 32),
               divisor = LLVMBuildShl(builder, of->magnitude, shift, ""),
               wide = LLVMBuildZExt(builder, divisor, of->wide, ""), quotient = number(rest, 0);
  LLVMValueRef top = LLVMBuildLShr(builder, divisor, half, "");
  rest = LLVMBuildShl(builder, rest, shift, "");
  for (int place = 0; place < 2; place++) {
    LLVMValueRef digit =
        call(builder, "llvm.umin", LLVMBuildUDiv(builder, rest, top, ""), number(rest, UINT32_MAX));
    LLVMValueRef left =
        LLVMBuildShl(builder, LLVMBuildZExt(builder, rest, of->wide, ""), number(wide, 32), "");
    left = LLVMBuildSub(
        builder, left, LLVMBuildMul(builder, LLVMBuildZExt(builder, digit, of->wide, ""), wide, ""),
        "");
    for (int correction = 0; correction < 2; correction++) {
      LLVMValueRef over = sign_of(builder, left);
      digit = LLVMBuildAdd(builder, digit, LLVMBuildTrunc(builder, over, of->word, ""), "");
      left = LLVMBuildAdd(builder, left, LLVMBuildAnd(builder, over, wide, ""), "");
    }
    rest = LLVMBuildTrunc(builder, left, of->word, "");
    quotient = LLVMBuildOr(builder, LLVMBuildShl(builder, quotient, half, ""), digit, "");
  }
  return quotient;
}

/* A signed word of 32 bits has a magnitude of at most 2^31, so its factor fits a word. */
static bool has_short_form(const struct reciprocal *of) {
  return of->is_signed && LLVMGetIntTypeWidth(of->word) == 32;
}

static void work_out(struct reciprocal *of) {
  LLVMBuilderRef builder = of->builder;
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(of->divisor));
  unsigned bits = bits_of(of->divisor) > 32 ? 64 : 32;
  of->word = LLVMIntTypeInContext(context, bits);
  of->wide = LLVMIntTypeInContext(context, 2 * bits);
  LLVMValueRef d = LLVMBuildIntCast2(builder, LLVMBuildFreeze(builder, of->divisor, ""), of->word,
                                     of->is_signed, "");
  LLVMValueRef one = number(d, 1);
  if (of->is_signed)
    d = with_sign(builder, d, of->sign = sign_of(builder, d));
  d = of->magnitude = call(builder, "llvm.umax", d, one);
  LLVMValueRef log = LLVMBuildSub(builder, number(d, bits),
                                  leading_zeros(builder, LLVMBuildSub(builder, d, one, "")), "");
  LLVMValueRef wide = LLVMBuildZExt(builder, d, of->wide, "");
  if (has_short_form(of)) { /* 2^(31 + log) / d, rounded up */
    of->last_shift =
        LLVMBuildAdd(builder, LLVMBuildZExt(builder, log, of->wide, ""), number(wide, 31), "");
    LLVMValueRef power = LLVMBuildShl(builder, number(wide, 1), of->last_shift, "");
    of->factor =
        LLVMBuildUDiv(builder, LLVMBuildSub(builder, power, number(wide, 1), ""), wide, "");
  } else { /* 2^bits * (2^log - d) / d, rounded down, plus 1 */
    of->first_shift = call(builder, "llvm.umin", log, one);
    of->last_shift = LLVMBuildSub(builder, log, of->first_shift, "");
    LLVMValueRef power = LLVMBuildShl(builder, one, of->last_shift, "");
    LLVMValueRef rest =
        LLVMBuildSub(builder, LLVMBuildShl(builder, power, of->first_shift, ""), d, "");
    of->factor =
        bits == 64 ? long_quotient(of, rest)
                   : LLVMBuildUDiv(builder,
                                   LLVMBuildShl(builder, LLVMBuildZExt(builder, rest, of->wide, ""),
                                                number(wide, 32), ""),
                                   wide, "");
  }
  /* The `freeze` keeps it a word, so that the vectorizer sees a product of two words. */
  of->factor = LLVMBuildFreeze(
      builder,
      LLVMBuildAdd(builder, LLVMBuildIntCast2(builder, of->factor, of->word, false, ""), one, ""),
      "");
}

/* A variable that lasts for one call of the clone, and starts at 0. */
static LLVMValueRef new_variable(LLVMValueRef user, LLVMTypeRef type) {
  fs_builder(builder, LLVMGetTypeContext(type));
  LLVMPositionBuilderBefore(builder,
                            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fs_function_of(user))));
  LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
  LLVMBuildStore(builder, LLVMConstNull(type), variable);
  return variable;
}

/* Recomputes the reciprocal only when the divisor differs from the last one. That starts at 0,
 * which is never a valid divisor. */
static void work_out_if_new(struct reciprocal *of, LLVMValueRef division) {
  LLVMBuilderRef builder = of->builder;
  LLVMTypeRef type = LLVMTypeOf(of->divisor);
  LLVMValueRef last = new_variable(division, type);
  LLVMValueRef differs =
      LLVMBuildICmp(builder, LLVMIntNE, of->divisor, LLVMBuildLoad2(builder, type, last, ""), "");
  LLVMValueRef renewal = fs_llvm_add_branch(differs, division, false);
  LLVMPositionBuilderBefore(builder, renewal);
  LLVMBuildStore(builder, of->divisor, last);
  work_out(of);
  LLVMValueRef *parts[] = {&of->sign, &of->magnitude, &of->factor, &of->first_shift,
                           &of->last_shift};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (!*parts[i])
      continue;
    LLVMValueRef variable = new_variable(division, LLVMTypeOf(*parts[i]));
    LLVMPositionBuilderBefore(builder, renewal);
    LLVMBuildStore(builder, *parts[i], variable);
    LLVMPositionBuilderBefore(builder, division);
    *parts[i] = LLVMBuildLoad2(builder, LLVMTypeOf(*parts[i]), variable, "");
  }
}

static LLVMValueRef quotient_of_magnitudes(const struct reciprocal *of, LLVMValueRef n) {
  LLVMBuilderRef builder = of->builder;
  LLVMValueRef product = LLVMBuildZExt(builder, n, of->wide, "");
  product = LLVMBuildMul(builder, product, LLVMBuildZExt(builder, of->factor, of->wide, ""), "");
  LLVMValueRef shift = has_short_form(of) ? of->last_shift : number(product, bits_of(n));
  LLVMValueRef high =
      LLVMBuildTrunc(builder, LLVMBuildLShr(builder, product, shift, ""), of->word, "");
  if (has_short_form(of))
    return high;
  LLVMValueRef half =
      LLVMBuildLShr(builder, LLVMBuildSub(builder, n, high, ""), of->first_shift, "");
  return LLVMBuildLShr(builder, LLVMBuildAdd(builder, high, half, ""), of->last_shift, "");
}

static void replace(const struct reciprocal *of, LLVMValueRef division) {
  LLVMBuilderRef builder = of->builder;
  LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
  bool remainder = opcode == LLVMURem || opcode == LLVMSRem;
  LLVMPositionBuilderBefore(builder, division);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(division));
  LLVMValueRef n =
      LLVMBuildIntCast2(builder, LLVMGetOperand(division, 0), of->word, of->is_signed, "");
  LLVMValueRef sign = of->is_signed ? sign_of(builder, n) : NULL;
  n = sign ? with_sign(builder, n, sign) : n;
  LLVMValueRef result = quotient_of_magnitudes(of, n);
  if (remainder)
    result = LLVMBuildSub(builder, n, LLVMBuildMul(builder, result, of->magnitude, ""), "");
  if (sign)
    result =
        with_sign(builder, result, remainder ? sign : LLVMBuildXor(builder, sign, of->sign, ""));
  LLVMReplaceAllUsesWith(division,
                         LLVMBuildIntCast2(builder, result, LLVMTypeOf(division), false, ""));
}

/* The last branch before the loop, as the clone has it. */
static LLVMValueRef entry_of(const struct fs_copy *copy, fs_id header) {
  const struct fs_body *body = copy->walk->body;
  return copy->values[body->blocks[body->blocks[header].dominator].end - 1];
}

static void apply_to_nest(struct fs_copy *copy, LLVMBuilderRef builder, fs_id header) {
  const struct fs_body *body = copy->walk->body;
  fs_vec(struct reciprocal) known = {0};
  fs_each_in_nest (id, body, header) {
    const struct fs_node *node = &body->nodes[id];
    LLVMValueRef division = copy->values[id];
    if (!division || !entry_of(copy, header) || !is_replaced(copy->walk, id, header))
      continue;
    struct reciprocal own = {LLVMGetOperand(division, 1),
                             node->opcode == LLVMSDiv || node->opcode == LLVMSRem,
                             .builder = builder};
    bool inside = fs_is_inside(body, node->operands[1], header);
    fs_each (other, known)
      if (other->divisor == own.divisor && other->is_signed == own.is_signed)
        own = *other;
    if (!own.factor) {
      LLVMPositionBuilderBefore(builder, inside ? division : entry_of(copy, header));
      LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(division));
      if (may_change(body, copy->spec->binding, id, header))
        work_out_if_new(&own, division);
      else
        work_out(&own);
      if (!inside)
        fs_push(copy->arena, known, own);
    }
    replace(&own, division);
    fs_renew_loop(copy, body->blocks[node->block].loop);
  }
}

/* The divisions stay, unused, since other kinds may still name them. */
static void apply(struct fs_copy *copy) {
  const struct fs_body *body = copy->walk->body;
  fs_each_of_kind (fact, copy->spec->binding, FS_DIVISOR) {
    fs_builder(builder, body->program->context);
    apply_to_nest(copy, builder, body->nodes[fs_slot_node(body, fact->slot)].block);
  }
}

static const char *describe(const struct fs_body *body, struct fs_arena *arena,
                            struct fs_slot slot) {
  fs_id header = body->nodes[slot.a].block;
  fs_each_in_nest (id, body, header)
    if (is_candidate(body, id, header))
      return fs_describe_number(body, arena, LLVMGetOperand(body->nodes[id].value, 1), "a divisor");
  return "a divisor";
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "has a reciprocal";
}

const struct fs_fact_kind fs_divisor_kind = {.want = want,
                                             .offer = offer,
                                             .read = fs_read_formula,
                                             .test_cycles = fs_formula_cycles,
                                             .code = "divisor",
                                             .likelihood = likelihood,
                                             .price = price,
                                             .apply = {apply},
                                             .describe = describe,
                                             .name = name,
                                             .is_phrase = true};
