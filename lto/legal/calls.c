#include "lto/legal/legal.h"

struct fs_body *fs_entered(const struct fs_program *program, LLVMValueRef call,
                           LLVMValueRef callee) {
  struct fs_body *body = callee ? fs_body_of(program, callee) : NULL;
  bool agree = body && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) &&
               LLVMGetInstructionCallConv(call) == LLVMGetFunctionCallConv(callee);
  return agree ? body : NULL;
}

bool fs_is_only_copy(const struct fs_body *body) {
  return body->exact &&
         (fs_is_local(body->function) || LLVMGetLinkage(body->function) == LLVMExternalLinkage);
}

bool fs_may_redirect(LLVMValueRef call, const struct fs_body *callee) {
  const struct fs_program *program = callee->program;
  if (fs_body_unit(callee)->refusal || LLVMGetNumOperandBundles(call) ||
      fs_may_be_folded(program, fs_function_of(call)))
    return false;
  return !LLVMIsACallInst(call) || LLVMGetTailCallKind(call) != LLVMTailCallKindMustTail;
}
