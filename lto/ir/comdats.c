#include "lto/ir/values.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>

static bool has_tied_operand(LLVMValueRef user) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
    if (LLVMIsAConstant(operand) && fs_is_tied_to_comdat(operand))
      return true;
  }
  return false;
}

static bool may_be_discarded(LLVMValueRef object) {
  LLVMComdatRef comdat = LLVMGetComdat(object);
  return comdat && LLVMGetComdatSelectionKind(comdat) != LLVMNoDeduplicateComdatSelectionKind;
}

bool fs_is_tied_to_comdat(LLVMValueRef constant) {
  if (!LLVMIsAGlobalValue(constant))
    return has_tied_operand(constant);
  LLVMLinkage linkage = LLVMGetLinkage(constant);
  if (linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage)
    return false;
  return LLVMIsAGlobalObject(constant) ? may_be_discarded(constant) : has_tied_operand(constant);
}

bool fs_needs_its_comdat(LLVMValueRef function) {
  if (!may_be_discarded(function))
    return false;
  fs_each_in_function (at, function)
    if (has_tied_operand(at))
      return true;
  return false;
}
