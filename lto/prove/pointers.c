#include "lto/prove/pointers.h"

#include "lto/bridge/values.h"
#include "lto/legal/constants.h"
#include "lto/legal/promises.h"
#include "lto/legal/regions.h"

static bool passes_not_null(const struct fs_walk *walk, const struct fs_node *call, fs_id index) {
  if (fs_has_parameter(walk->not_null, call->operands[index]))
    return true;
  LLVMValueRef constant = fs_operand(walk, call, index);
  LLVMValueRef pointer = constant ? constant : LLVMGetOperand(call->value, index);
  LLVMValueRef object = fs_llvm_object(pointer);
  /* What LLVM has inferred of a result may not hold of the function that replaces the callee. */
  return (LLVMIsAAllocaInst(object) || LLVMIsAArgument(object) || LLVMIsAGlobalValue(object)) &&
         fs_llvm_is_not_null(walk->body->program->llvm, pointer);
}

/* A `noalias` result need not be new memory: the C library keeps a list of what fopen returns, and
 * a pool can read what it has handed out. */
static bool allocates(const struct fs_body *body, const struct fs_node *node) {
  LLVMValueRef callee = fs_is_call(node) ? LLVMIsAFunction(LLVMGetCalledValue(node->value)) : NULL;
  return callee && LLVMIsDeclaration(callee) && !fs_has(callee, FS_UNSEEN_BODY) &&
         fs_attribute(node->value, LLVMAttributeReturnIndex, "noalias") &&
         fs_has(node->value, "allocsize") &&
         fs_llvm_is_library_call(body->program->llvm, node->value);
}

/* Whether nothing can reach the object but through this pointer. A `restrict` parameter does not
 * say that: its owner may read the object after a longjmp, or once the thread has ended. */
static bool is_own_object(const struct fs_walk *walk, fs_id id) {
  const struct fs_node *node = &walk->body->nodes[id];
  return fs_has_parameter(walk->unshared, id) || node->opcode == LLVMAlloca ||
         allocates(walk->body, node);
}

/* A function that may be replaced may keep a pointer, whatever its attributes say. */
static bool may_keep(const struct fs_body *body, const struct fs_node *user, uint32_t operand) {
  if (fs_is_call(user))
    return operand >= LLVMGetNumArgOperands(user->value) ||
           fs_is_unvouched(body->program, user->value) ||
           fs_llvm_may_keep_argument(user->value, operand);
  if (user->opcode == LLVMLoad || user->opcode == LLVMStore)
    return !fs_is_plain_access(user) || operand != (user->opcode == LLVMStore);
  bool derives =
      user->opcode == LLVMGetElementPtr || user->opcode == LLVMPHI || user->opcode == LLVMSelect;
  return derives ? !fs_is_pointer(user->value) : user->opcode != LLVMICmp;
}

/* Whether a pointer into the object may be stored, returned or turned into a number. */
static bool escapes(const struct fs_body *body, fs_id object, struct fs_arena *scratch) {
  fs_ids pending = {0};
  struct fs_map seen = {0};
  fs_push(scratch, pending, object);
  while (pending.count) {
    fs_id pointer = fs_pop(pending);
    fs_each_use (use, body->nodes[pointer].value) {
      fs_id id = fs_node_of(body, LLVMGetUser(use));
      if (id == FS_NONE) /* in unreachable code */
        continue;
      const struct fs_node *user = &body->nodes[id];
      for (uint32_t i = 0; i < user->operand_count; i++)
        if (user->operands[i] == pointer && may_keep(body, user, i))
          return true;
      bool derives = user->opcode != LLVMLoad && fs_is_pointer(user->value);
      if (derives && fs_map_get(&seen, id) == FS_NONE) {
        fs_map_put(scratch, &seen, id, 0);
        fs_push(scratch, pending, id);
      }
    }
  }
  return false;
}

/* After a longjmp, an owner that called setjmp could read what a callee had only begun to write. */
static bool stays_private(struct fs_body *body, fs_id object) {
  if (fs_map_get(&body->escapes, object) == FS_NONE) {
    struct fs_arena scratch = {0};
    fs_map_put(body->arena, &body->escapes, object,
               body->calls_setjmp || escapes(body, object, &scratch));
    fs_arena_free(&scratch);
  }
  return !fs_map_get(&body->escapes, object);
}

static bool passes_unshared(const struct fs_walk *walk, const struct fs_node *call, fs_id index) {
  LLVMValueRef object = fs_llvm_object(LLVMGetOperand(call->value, index));
  fs_id id = fs_node_of(walk->body, object);
  if (id == FS_NONE || walk->values[id] || !is_own_object(walk, id))
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call->value); i++)
    if (i != index && fs_may_lead_to(LLVMGetOperand(call->value, i), object))
      return false;
  return stays_private(walk->body, id);
}

void fs_bind_pointers(const struct fs_walk *walk, const struct fs_node *call,
                      const struct fs_body *callee, fs_binding *binding) {
  struct fs_program *program = walk->body->program;
  LLVMValueRef truth = LLVMConstAllOnes(LLVMInt1TypeInContext(program->context));
  fs_id count = fs_min(callee->parameter_count, FS_MOST_POINTER_SLOTS);
  /* A test that runs once is worth no clone of its own, but one that is made anyway may drop it. */
  unsigned least = binding->count ? FS_WEAK : FS_STRONG;
  for (fs_id i = 0; i < count; i++)
    if (callee->nodes[i].null_want >= least && passes_not_null(walk, call, i))
      binding->at[binding->count++] =
          (struct fs_fact){FS_FIRST_NOT_NULL_SLOT + i, fs_constant_id(program, truth)};
  for (fs_id i = 0; i < count; i++)
    if (callee->nodes[i].wants_unshared && fs_may_bind_parameter(callee, i) &&
        passes_unshared(walk, call, i))
      binding->at[binding->count++] =
          (struct fs_fact){FS_FIRST_UNSHARED_SLOT + i, fs_constant_id(program, truth)};
}
