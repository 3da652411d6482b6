#include "lto/report/report.h"

#include "lto/ir/describe.h"

struct follower {
  struct fs_analysis *analysis;
  struct fs_arena *arena;
  int steps;
};

static const char train[] = "`funcspec train` finds the values that recur in real runs. Those past "
                            "4,096 need profile-values=all.";

static struct fs_trail end_at(const struct follower *follower, LLVMValueRef end, const char *reason,
                              const char *what) {
  LLVMValueRef function = LLVMIsAFunction(end) ? end : fs_function_of(end);
  return (struct fs_trail){reason,
                           .detail = fs_format(follower->arena, "%s %s", what,
                                               fs_demangled(follower->arena, fs_name(function))),
                           .advice = train, .end = end};
}

/* Ends a trail that cannot be followed further, with what the value sets say of the value. */
static struct fs_trail judge_set(const struct follower *follower, const struct fs_body *body,
                                 fs_id set, LLVMValueRef end) {
  const struct fs_hinter *hinter = &follower->analysis->hinter;
  if (fs_is_hidden(hinter, set)) {
    struct fs_trail trail =
        end_at(follower, end, "hidden", "is hidden by a volatile load or by assembly, in");
    trail.advice = "It is never guessed. Read it without `volatile` if it is no secret.";
    return trail;
  }
  if (hinter->trace->sets.nodes.at[set].flags & (FS_FROM_OUTSIDE | FS_FROM_OPTION))
    return end_at(follower, end, "input", "comes from input, or from code outside the link, to");
  if (!fs_has_hint(hinter, set))
    return end_at(follower, end, "varies", "has no few known values in");
  enum fs_reason refusal = fs_body_unit(body)->refusal;
  return end_at(follower, end, "unguarded",
                refusal && refusal != FS_REASON_INTERPOSABLE
                    ? "has likely values, but no guard may go in"
                    : "has likely values, but no guard on them was expected to pay in");
}

static struct fs_trail follow(struct follower *follower, const struct fs_body *body, fs_id id);

/* The constant arrives at a caller that may not be cloned to pass it on. */
static struct fs_trail stopped_by(const struct follower *follower, const struct fs_body *caller,
                                  enum fs_reason refusal) {
  struct fs_trail trail = end_at(follower, caller->function, "stopped", "stops at its caller");
  trail.detail = fs_format(follower->arena, "%s: %s", trail.detail, fs_reasons[refusal].detail);
  trail.advice = fs_advice_for(caller, refusal);
  return trail;
}

static struct fs_trail follow_parameter(struct follower *follower, const struct fs_body *body,
                                        fs_id id) {
  const struct fs_program *program = body->program;
  const struct fs_hinter *hinter = &follower->analysis->hinter;
  fs_each_use (use, body->function) {
    LLVMValueRef call = LLVMGetUser(use);
    if (--follower->steps < 0)
      break;
    if (!fs_callee_of(call) || fs_entered(program, call, LLVMGetCalledValue(call)) != body)
      continue;
    const struct fs_body *caller = fs_body_of(program, fs_function_of(call));
    fs_id given = caller && caller != body ? fs_node_of(caller, LLVMGetOperand(call, id)) : FS_NONE;
    if (given == FS_NONE)
      continue;
    enum fs_reason refusal = fs_body_unit(caller)->refusal;
    if (given < caller->parameter_count && refusal && fs_node_has_hint(hinter, caller, given))
      return stopped_by(follower, caller, refusal);
    return follow(follower, caller, given);
  }
  return judge_set(follower, body, fs_set_of(hinter->trace, body, id), body->function);
}

static struct fs_trail follow(struct follower *follower, const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  const struct fs_hinter *hinter = &follower->analysis->hinter;
  if (id < body->parameter_count)
    return follow_parameter(follower, body, id);
  LLVMValueRef callee = fs_is_real_call(node) ? LLVMGetCalledValue(node->value) : NULL;
  if (callee && LLVMIsAFunction(callee) && LLVMIsDeclaration(callee))
    return end_at(follower, node->value, "input",
                  fs_format(follower->arena, "comes from input: the result of %s, in",
                            fs_demangled(follower->arena, fs_name(callee))));
  if (node->opcode == LLVMPHI && body->blocks[node->block].loop == node->block)
    return end_at(follower, fs_terminator(body, node->block)->value, "varies",
                  "changes in a loop in");
  for (uint32_t i = 0; (node->pure || node->opcode == LLVMPHI) && i < node->operand_count; i++) {
    uint32_t operand = node->opcode == LLVMSelect ? node->operand_count - 1 - i : i;
    if (node->operands[operand] != FS_NONE && --follower->steps > 0)
      return follow(follower, body, node->operands[operand]);
  }
  return judge_set(follower, body, fs_set_of(hinter->trace, body, id), node->value);
}

/* Divisors and callees are followed first, then bounds, then flags; parameters before memory. */
static int worth_of(const struct fs_body *body, fs_id id) {
  const struct fs_node *node = &body->nodes[id];
  if (!node->want ||
      (id >= body->parameter_count && node->opcode != LLVMLoad && !fs_is_real_call(node)))
    return 0;
  int worth = 2 * node->want + (id < body->parameter_count);
  fs_each_use (use, node->value) {
    fs_id user = fs_node_of(body, LLVMGetUser(use));
    const struct fs_node *using = user == FS_NONE ? NULL : &body->nodes[user];
    if (using && (fs_is_division(using) || fs_is_call(using)) &&
        using->operands[using->operand_count - 1] == id)
      return worth + 2 * FS_STRONG;
  }
  return worth;
}

/* Whether the value is proved, or every caller passes a literal. The candidates then explain it. */
static bool is_told(const struct follower *follower, const struct fs_body *body, fs_id id) {
  const struct fs_hinter *hinter = &follower->analysis->hinter;
  return body->generic->values[id] ||
         (id < body->parameter_count && fs_node_has_hint(hinter, body, id) &&
          !(hinter->trace->sets.nodes.at[fs_set_of(hinter->trace, body, id)].flags &
            ~FS_MAY_BE_DATA) &&
          fs_body_unit(body)->candidates.count);
}

struct fs_trail fs_follow_trail(struct fs_analysis *analysis, const struct fs_body *body,
                                struct fs_arena *arena) {
  enum { MOST_STEPS = 64 };
  struct follower follower = {analysis, arena, MOST_STEPS};
  fs_id best = FS_NONE;
  int most = 0;
  for (fs_id id = 0; id < body->node_count; id++) {
    int worth = worth_of(body, id);
    bool minor = body->nodes[id].want < FS_STRONG &&
                 (!body->loop_count || fs_body_unit(body)->candidates.count);
    if (worth > most && !minor && !is_told(&follower, body, id)) {
      most = worth;
      best = id;
    }
  }
  if (best == FS_NONE)
    return (struct fs_trail){0};
  struct fs_trail trail = follow(&follower, body, best);
  trail.value = fs_describe_slot(body, arena, best);
  enum fs_reason refusal = fs_body_unit(body)->refusal;
  if (refusal && refusal != FS_REASON_INTERPOSABLE)
    trail.advice =
        fs_format(arena, "A constant would not help (%s): %s. %s", fs_reasons[refusal].code,
                  fs_reasons[refusal].detail, fs_advice_for(body, refusal));
  return trail;
}
