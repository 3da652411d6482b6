#include "lto/legal/constants.h"

#include "lto/bridge/values.h"

bool fs_may_bind_parameter(const struct fs_body *body, fs_id parameter) {
  /* A byval pointer names the callee's copy, not what the caller passed. */
  return !fs_attribute(body->function, parameter + 1, "byval") &&
         !fs_attribute(body->function, parameter + 1, "sret");
}

bool fs_is_definite(const struct fs_program *program, LLVMValueRef constant) {
  if (!LLVMIsAConstant(constant) || LLVMIsUndef(constant))
    return false;
  if (LLVMIsAConstantInt(constant) || LLVMIsNull(constant) || LLVMIsAConstantFP(constant) ||
      LLVMIsAConstantDataSequential(constant))
    return true;
  if (LLVMIsAConstantVector(constant) || LLVMIsAConstantStruct(constant)) {
    for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
      LLVMValueRef part = LLVMGetOperand(constant, (unsigned)i);
      if (!LLVMIsPoison(part) && !fs_is_definite(program, part))
        return false;
    }
    return true;
  }
  if (!fs_is_pointer(constant))
    return false;
  LLVMValueRef base = fs_llvm_address(program->llvm, constant).base;
  return (LLVMIsAFunction(base) || (LLVMIsAGlobalVariable(base) && !LLVMIsThreadLocal(base))) &&
         LLVMGetLinkage(base) != LLVMExternalWeakLinkage;
}

bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant) {
  return constant && fs_is_scalar(LLVMTypeOf(constant)) && fs_is_definite(program, constant);
}

bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant) {
  if (!fs_is_pointer(constant))
    return false;
  /* The start of one object can be the end of another, and a literal the tail of a longer one. */
  struct fs_llvm_address address = fs_llvm_address(program->llvm, constant);
  return LLVMIsAGlobalVariable(address.base) &&
         (address.offset <= 0 || LLVMGetUnnamedAddress(address.base) == LLVMGlobalUnnamedAddr ||
          address.offset >= fs_bytes_of(program, LLVMGlobalGetValueType(address.base)));
}
