/* A pointer parameter is not null, as for Fortran's present(). Only a caller proves it: by passing
 * the address of a variable, or a parameter that is itself not null. */
#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/facts/kinds.h"
#include "lto/facts/stages.h"
#include "lto/hints/demand.h"
#include "lto/ir/describe.h"
#include "lto/prove/walk.h"

/* LLVM has moved the test itself out of any loop, but not what depends on it. */
static bool steers_loop(const struct fs_body *body, fs_id id, int *steps) {
  const struct fs_node *node = &body->nodes[id];
  if (body->blocks[node->block].loop != FS_NONE)
    return true;
  fs_each_use (use, node->value) {
    fs_id user = fs_node_of(body, LLVMGetUser(use));
    if (--*steps < 0)
      break;
    if (user != FS_NONE && (body->nodes[user].pure || fs_is_choice(&body->nodes[user])) &&
        steers_loop(body, user, steps))
      return true;
  }
  return false;
}

static bool tests_parameter(const struct fs_body *body, fs_id id) {
  return id != FS_NONE && fs_is_null_test(&body->nodes[id]) &&
         body->nodes[id].operands[0] < body->parameter_count;
}

static void want(struct fs_demand *demand) {
  struct fs_body *body = demand->body;
  for (fs_id id = body->parameter_count; id < body->node_count; id++)
    if (tests_parameter(body, id))
      fs_want(body, (struct fs_slot){FS_NOT_NULL, body->nodes[id].operands[0], FS_NONE},
              steers_loop(body, id, &(int){FS_MOST_EXPRESSION_DEPTH}) ? FS_STRONG : FS_WEAK);
}

static bool passes_not_null(const struct fs_walk *walk, const struct fs_node *call, fs_id index) {
  if (fs_assumes(walk, (struct fs_slot){FS_NOT_NULL, call->operands[index], FS_NONE}))
    return true;
  LLVMValueRef constant = fs_operand(walk, call, index);
  LLVMValueRef pointer = constant ? constant : LLVMGetOperand(call->value, index);
  LLVMValueRef object = fs_llvm_object(pointer);
  /* What LLVM has inferred of a result may not hold of the function that replaces the callee. */
  return (LLVMIsAAllocaInst(object) || LLVMIsAArgument(object) || LLVMIsAGlobalValue(object)) &&
         fs_llvm_is_not_null(walk->body->program->llvm, pointer);
}

/* A test that runs once is worth no clone of its own, but a clone that is made anyway may drop it.
 */
static void prove(struct fs_proof *proof) {
  unsigned least = proof->facts.count ? FS_WEAK : FS_STRONG;
  fs_each_of_kind (wanted, proof->callee->wanted, FS_NOT_NULL)
    if (wanted->want >= least &&
        passes_not_null(proof->walk, proof->call, fs_slot_node(proof->callee, wanted->slot)))
      fs_prove_condition(proof, wanted->slot);
}

static void assume(struct fs_seeds *seeds, struct fs_slot slot, LLVMValueRef constant) {
  (void)constant;
  fs_each_use (use, seeds->body->nodes[slot.a].value) {
    LLVMValueRef test = LLVMGetUser(use);
    if (tests_parameter(seeds->body, fs_node_of(seeds->body, test)))
      fs_seed_node(seeds, fs_node_of(seeds->body, test),
                   LLVMConstInt(LLVMTypeOf(test), LLVMGetICmpPredicate(test) == LLVMIntNE, false));
  }
}

static void apply(struct fs_copy *copy) {
  fs_each_of_kind (fact, copy->spec->binding, FS_NOT_NULL)
    fs_add_attribute(copy->function, fs_slot_node(copy->walk->body, fact->slot) + 1, "nonnull");
}

static const char *name(const struct fs_body *body, struct fs_arena *arena, struct fs_slot slot) {
  (void)body, (void)arena, (void)slot;
  return "not null";
}

const struct fs_fact_kind fs_not_null_kind = {.want = want,
                                              .prove = prove,
                                              .assume = assume,
                                              .apply = {apply},
                                              .describe = fs_describe_node,
                                              .name = name};
