#include "lto/legal/legal.h"

#include "lto/bridge/values.h"

static bool orders_memory(const struct fs_node *node) {
  bool access =
      node->opcode == LLVMLoad || node->opcode == LLVMStore || node->opcode == LLVMAtomicRMW;
  return node->opcode == LLVMFence || node->opcode == LLVMAtomicCmpXchg ||
         (access && node->writes && LLVMGetOrdering(node->value) > LLVMAtomicOrderingMonotonic);
}

static bool may_wait(const struct fs_program *program, LLVMValueRef function) {
  const struct fs_body *body = fs_body_of(program, function);
  for (fs_id id = 0; body && id < body->node_count; id++)
    if (orders_memory(&body->nodes[id]))
      return true;
  return fs_has(function, FS_UNSEEN_BODY) && !fs_has(function, "nosync") &&
         !fs_llvm_only_reads(function);
}

void fs_find_unvouched(struct fs_program *program) {
  fs_scratch(scratch);
  fs_values pending = {0};
  fs_each_function (function, program->module)
    if (fs_may_be_replaced(function) || may_wait(program, function))
      fs_push(&scratch, pending, function);
  while (pending.count) {
    LLVMValueRef function = fs_pop(pending);
    if (fs_set_add(&program->arena, &program->unvouched, (uintptr_t)function))
      fs_each_use (use, function)
        if (fs_callee_of(LLVMGetUser(use)))
          fs_push(&scratch, pending, fs_function_of(LLVMGetUser(use)));
  }

  fs_each (body, program->bodies)
    fs_distrust_calls(*body);
}

void fs_distrust_calls(struct fs_body *body) {
  fs_each_node (node, body) {
    node->writes |= fs_is_call(node) && fs_is_unvouched(body->program, node->value);
    body->calls_setjmp |= fs_is_call(node) && fs_may_return_twice(body->program, node->value);
  }
}

static LLVMValueRef callee_or_self(LLVMValueRef function_or_call) {
  return LLVMIsAInstruction(function_or_call) ? LLVMGetCalledValue(function_or_call)
                                              : function_or_call;
}

bool fs_is_unvouched(const struct fs_program *program, LLVMValueRef function_or_call) {
  return fs_map_has(&program->unvouched, (uintptr_t)callee_or_self(function_or_call));
}

bool fs_may_set_errno(LLVMValueRef function_or_call) {
  LLVMValueRef callee = callee_or_self(function_or_call);
  if (LLVMIsAInlineAsm(callee) || (LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee)))
    return false;
  return fs_llvm_writes(function_or_call) & (FS_LLVM_WRITES_ERRNO | FS_LLVM_WRITES_INACCESSIBLE);
}
