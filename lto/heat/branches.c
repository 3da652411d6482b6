#include "lto/heat/branches.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/ir/body.h"

#include <math.h>

#define SIGN_NAME(name, odds) name,
enum sign { FS_BRANCH_SIGNS(SIGN_NAME) SIGN_COUNT, FREES /* a sign only with ALLOCATES */ };

static unsigned bit(enum sign sign) {
  return 1U << sign;
}

/* ---- Signs in the code that a side leads to ---- */

static unsigned signs_of_library_call(unsigned traits) {
  return (traits & FS_REALLOCATES ? bit(GROWS) : 0) | (traits & FS_ALLOCATES ? bit(ALLOCATES) : 0) |
         (traits & FS_FREES ? bit(FREES) : 0) | (traits & FS_PRINTS ? bit(PRINTS) : 0);
}

/* Code that both allocates and frees is most likely growing a buffer. */
static unsigned with_growth(unsigned signs) {
  return (signs & bit(ALLOCATES)) && (signs & bit(FREES)) ? signs | bit(GROWS) : signs;
}

struct outlook {
  double work;            /* along the longest path from the block */
  unsigned signs;         /* of the block, and of all that it dominates */
  unsigned sure;          /* the signs that every path from the block shows */
  bool goes_on;           /* some path from it returns, loops or succeeds */
  bool returns, succeeds; /* some path returns; some path exits with success */
};

/* A status that is a literal other than 0 is a failure, as for `exit(1)` or `finish(2)`. */
static bool ends_well(const struct fs_habits *habits, const struct fs_body *callee,
                      const struct fs_node *call) {
  LLVMValueRef status = LLVMGetNumArgOperands(call->value)
                            ? LLVMIsAConstantInt(LLVMGetOperand(call->value, 0))
                            : NULL;
  return fs_has(call->value, "noreturn") && (!status || LLVMIsNull(status)) &&
         (callee ? habits[callee->unit].succeeds : (fs_library_of(call)->traits & FS_EXITS) != 0);
}

static void look_at_block(const struct fs_habits *habits, const struct fs_body *body, fs_id id,
                          struct outlook *own) {
  const struct fs_block *block = &body->blocks[id];
  own->work = 1;
  for (const struct fs_node *node = body->nodes + block->first; node < body->nodes + block->end;
       node++) {
    own->work += fs_is_real_call(node) ? FS_CALL_WORK : node->size_cost;
    if (!fs_is_real_call(node))
      continue;
    LLVMValueRef target = LLVMGetCalledValue(node->value);
    const struct fs_body *callee = fs_body_of(body->program, target);
    own->succeeds |= ends_well(habits, callee, node);
    own->work += callee ? habits[callee->unit].work : 0;
    own->sure |=
        bit(CALLS) | (callee ? habits[callee->unit].signs
                             : signs_of_library_call(fs_library_named(fs_name(target))->traits));
  }
  own->signs |= own->sure | (block->loop == id ? bit(LOOPS) : 0);
}

/* What lies ahead of each block, by block. */
static struct outlook *look_ahead(const struct fs_habits *habits, const struct fs_body *body,
                                  struct fs_arena *arena) {
  struct outlook *outlooks = fs_new(arena, struct outlook, body->block_count);
  for (fs_id id = body->block_count; id-- > 0;) {
    const struct fs_block *block = &body->blocks[id];
    struct outlook *own = &outlooks[id], ahead = {.sure = ~0U};
    look_at_block(habits, body, id, own);
    own->returns = fs_terminator(body, id)->opcode == LLVMRet;
    own->goes_on = own->returns || own->succeeds;
    bool leads_on = false;
    fs_each_edge (edge, block) {
      fs_id to = body->edges.at[edge].to;
      own->goes_on |= to <= id || outlooks[to].goes_on;
      own->returns |= outlooks[to].returns;
      own->succeeds |= outlooks[to].succeeds;
      if (to <= id || !outlooks[to].goes_on)
        continue;
      leads_on = true;
      ahead.work = fs_max(ahead.work, outlooks[to].work);
      ahead.sure &= outlooks[to].sure;
    }
    own->work = fs_min(own->work + ahead.work, FS_MOST_HEAT);
    own->sure = with_growth(own->sure | (leads_on ? ahead.sure : 0));
    if (id && own->goes_on)
      outlooks[block->dominator].signs |= own->signs;
  }
  return outlooks;
}

const struct fs_habits *fs_find_habits(struct fs_program *program, fs_ids order) {
  struct fs_habits *habits = fs_new(&program->arena, struct fs_habits, program->bodies.count);
  for (uint32_t i = order.count; i-- > 0;) {
    fs_scratch(scratch);
    const struct outlook *entry = look_ahead(habits, program->bodies.at[order.at[i]], &scratch);
    habits[order.at[i]] = (struct fs_habits){entry->work, entry->sure, entry->succeeds};
  }
  return habits;
}

static bool has_one_way_in(const struct fs_body *body, fs_id id) {
  uint32_t ways = 0;
  fs_each_predecessor (from, body, id)
    ways += from < id;
  return ways == 1;
}

static unsigned signs_of_side(const struct fs_body *body, const struct outlook *outlooks, fs_id to,
                              fs_id other) {
  if (!has_one_way_in(body, to))
    return outlooks[to].sure & ~outlooks[other].sure & (bit(GROWS) | bit(ALLOCATES));
  unsigned own = with_growth(outlooks[to].signs);
  return (own & (bit(LOOPS) | bit(CALLS))) | (own & outlooks[to].sure & ~outlooks[other].sure) |
         (own & bit(GROWS) ? bit(MAY_GROW) : 0);
}

/* ---- Signs in the condition ---- */

static const struct fs_node *operand_of(const struct fs_body *body, const struct fs_node *node,
                                        uint32_t index) {
  return node->operands[index] == FS_NONE ? NULL : &body->nodes[node->operands[index]];
}

/* Whether the node is a variable in memory that is being counted up or down. */
static bool is_counter(const struct fs_body *body, const struct fs_node *node) {
  const struct fs_node *old = node && node->opcode == LLVMAdd ? operand_of(body, node, 0) : NULL;
  if (!old || old->opcode != LLVMLoad || node->operands[1] != FS_NONE)
    return false;
  fs_each_use (use, node->value)
    if (LLVMIsAStoreInst(LLVMGetUser(use)) &&
        LLVMGetOperand(LLVMGetUser(use), 1) == LLVMGetOperand(old->value, 0))
      return true;
  return false;
}

/* The signs of the side that is taken when the two operands are equal. */
static unsigned signs_of_equality(const struct fs_body *body, const struct fs_node *test) {
  LLVMValueRef constant = LLVMIsAConstant(LLVMGetOperand(test->value, 1));
  if (is_counter(body, operand_of(body, test, 0)))
    return bit(COUNTED_OUT);
  if (!constant)
    return bit(EQUALS_VARIABLE);
  if (!LLVMIsNull(constant))
    return bit(EQUALS_CONSTANT);
  const struct fs_node *tested = operand_of(body, test, 0);
  if (tested && fs_is_call(tested) && fs_is_pointer(constant))
    return bit(NULL_RESULT);
  return bit(fs_is_pointer(constant) ? NULL_POINTER : ZERO);
}

/* If the node loads an option, its default: the initializer of a global with few stores. */
static LLVMValueRef default_of(const void *context, fs_id id) {
  const struct fs_body *body = context;
  const struct fs_node *load = &body->nodes[id];
  LLVMValueRef global = load->opcode == LLVMLoad && fs_is_plain_access(load)
                            ? LLVMIsAGlobalVariable(LLVMGetOperand(load->value, 0))
                            : NULL;
  if (!global || !LLVMGetInitializer(global) ||
      LLVMGlobalGetValueType(global) != LLVMTypeOf(load->value))
    return NULL;
  int uses = 0, stores = 0;
  fs_each_use (use, global) {
    LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (++uses > FS_MOST_CALLERS ||
        (store && (++stores > FS_MOST_OPTION_STORES || !LLVMIsAConstant(LLVMGetOperand(store, 0)))))
      return NULL;
  }
  return LLVMGetInitializer(global);
}

/* Whether it compares a variable in memory with another variable, or with null. */
static bool checks_capacity(const struct fs_body *body, const struct fs_node *test) {
  if (test->opcode != LLVMICmp && test->opcode != LLVMFCmp)
    return false;
  const struct fs_node *a = operand_of(body, test, 0), *b = operand_of(body, test, 1);
  if (a && b)
    return a->opcode == LLVMLoad || b->opcode == LLVMLoad || test->opcode == LLVMFCmp;
  return a && !fs_is_call(a) && LLVMIsAConstantPointerNull(LLVMGetOperand(test->value, 1));
}

/* Adds signs to both sides: signs[0] is for a true condition, and signs[1] for a false one. */
static void add_signs_of_condition(const struct fs_body *body, const struct fs_node *branch,
                                   unsigned signs[2]) {
  LLVMValueRef by_default = fs_evaluate(body, branch, 0, default_of, body);
  if (by_default && LLVMIsAConstantInt(by_default)) {
    signs[LLVMIsNull(by_default)] |= bit(BY_DEFAULT);
    return;
  }
  const struct fs_node *test = operand_of(body, branch, 0);
  for (int side = 0; test && side < 2; side++)
    if ((signs[side] & bit(GROWS)) && checks_capacity(body, test))
      signs[side] |= bit(OUTGROWN);
  if (test && test->opcode == LLVMFCmp) {
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(test->value);
    if (predicate == LLVMRealOEQ || predicate == LLVMRealUNE)
      signs[predicate == LLVMRealUNE] |= bit(EQUALS_CONSTANT);
  }
  if (!test || test->opcode != LLVMICmp)
    return;
  LLVMIntPredicate predicate = LLVMGetICmpPredicate(test->value);
  LLVMValueRef bound = LLVMIsAConstantInt(LLVMGetOperand(test->value, 1));
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
    signs[predicate == LLVMIntNE] |= signs_of_equality(body, test);
  else if (bound && fs_is_scalar(LLVMTypeOf(bound)) &&
           fabs((double)LLVMConstIntGetSExtValue(bound)) <= 1 &&
           (predicate == LLVMIntSLT || predicate == LLVMIntSGT))
    signs[predicate == LLVMIntSGT] |= bit(NOT_POSITIVE);
}

/* ---- Odds ---- */

static double odds_of(unsigned signs) {
#define SIGN_ODDS(name, odds) odds,
  static const double factors[] = {FS_BRANCH_SIGNS(SIGN_ODDS)};
  double odds = 1;
  for (enum sign sign = 0; sign < SIGN_COUNT; sign++)
    odds *= signs & bit(sign) ? factors[sign] : 1;
  return odds;
}

static double bounded_ratio(double a, double b) {
  return fmin(fmax(a / b, 1 / FS_MOST_WORK_RATIO), FS_MOST_WORK_RATIO);
}

/* The probability of the first of two edges. */
static double guess_choice(const struct fs_body *body, const struct outlook *outlooks, fs_id id,
                           bool once) {
  const struct fs_block *block = &body->blocks[id];
  fs_id a = body->edges.at[block->successors.at[0]].to,
        b = body->edges.at[block->successors.at[1]].to;
  unsigned signs[] = {signs_of_side(body, outlooks, a, b), signs_of_side(body, outlooks, b, a)};
  add_signs_of_condition(body, fs_terminator(body, id), signs);
  double odds = odds_of(signs[0]) / odds_of(signs[1]) *
                pow(bounded_ratio(outlooks[a].work, outlooks[b].work),
                    once && !block->depth ? FS_ONCE_WORK_POWER : FS_WORK_POWER);
  return odds / (1 + odds);
}

/* Guesses a block's edges where LLVM gave no probabilities, or took `exit(0)` for a failure. */
static void guess_plainly(const struct fs_body *body, const struct outlook *outlooks, fs_id id,
                          double *probabilities) {
  const struct fs_block *block = &body->blocks[id];
  double total = 0;
  fs_each_edge (edge, block) {
    fs_id to = body->edges.at[edge].to;
    bool leaves = block->loop != FS_NONE && !fs_in_loop(body, to, block->loop);
    total += probabilities[edge] = !outlooks[to].goes_on ? FS_FAILURE_ODDS
                                   : leaves              ? FS_EXIT_ODDS
                                                         : 1;
  }
  fs_each_edge (edge, block)
    probabilities[edge] /= total;
}

void fs_guess_branches(const struct fs_habits *habits, const struct fs_body *body, double entries,
                       double *probabilities) {
  fs_scratch(scratch);
  const struct outlook *outlooks = look_ahead(habits, body, &scratch);
  for (fs_id id = 0; id < body->block_count; id++) {
    const struct fs_block *block = &body->blocks[id];
    double most = 0;
    bool exits = false; /* LLVM takes every path that does not return for a failure */
    fs_each_edge (edge, block) {
      const struct outlook *ahead = &outlooks[body->edges.at[edge].to];
      most = fs_max(most, probabilities[edge]);
      exits |= ahead->succeeds && !ahead->returns;
    }
    if (most == 0 || exits)
      guess_plainly(body, outlooks, id, probabilities);
    if (block->end_edge - block->first_edge != 2 || fs_terminator(body, id)->opcode != LLVMBr)
      continue;
    double *first = &probabilities[block->successors.at[0]],
           *second = &probabilities[block->successors.at[1]];
    if (fs_max(*first, *second) < FS_FIRM_PROBABILITY) {
      *first = guess_choice(body, outlooks, id, entries <= 1);
      *second = 1 - *first;
    }
  }
}
