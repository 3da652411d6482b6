#include "lto/legal/legal.h"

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
  /* The code generator would trust what LLVM has inferred from a body that may be replaced. */
  bool function = LLVMIsAFunction(base) && !fs_may_be_replaced(base);
  return (function || (LLVMIsAGlobalVariable(base) && !LLVMIsThreadLocal(base))) &&
         LLVMGetLinkage(base) != LLVMExternalWeakLinkage &&
         !(program->link->traits.relocatable && fs_is_tied_to_comdat(base));
}

bool fs_may_bind(const struct fs_program *program, LLVMValueRef constant) {
  /* A vector of any other form has a lane that is undefined, or is an address. */
  if (constant && fs_is_vector_of_numbers(LLVMTypeOf(constant)))
    return LLVMIsAConstantDataVector(constant) || LLVMIsAConstantAggregateZero(constant);
  return constant && fs_is_scalar(LLVMTypeOf(constant)) && fs_is_definite(program, constant);
}

bool fs_is_ambiguous_address(const struct fs_program *program, LLVMValueRef constant) {
  if (!fs_is_pointer(constant))
    return false;
  /* The start of one object can be the end of another, and a literal the tail of a longer one. */
  struct fs_llvm_address address = fs_llvm_address(program->llvm, constant);
  return LLVMIsAGlobalVariable(address.base) &&
         (address.offset <= 0 || LLVMIsDeclaration(address.base) ||
          LLVMGetUnnamedAddress(address.base) == LLVMGlobalUnnamedAddr ||
          address.offset >= fs_bytes_of(program, LLVMGlobalGetValueType(address.base)));
}

/* A function with no instruction lies at the address of the next one. */
static bool has_code(LLVMValueRef function) {
  fs_each_block (block, function)
    if (!LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block)))
      return true;
  fs_each_instruction (instruction, LLVMGetEntryBasicBlock(function))
    if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction) &&
        !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
      return true;
  return false;
}

/* Assembly or the linker may give it a second name, which LLVM takes for another function. */
static bool may_have_other_name(const struct fs_program *program, LLVMValueRef function) {
  return fs_assembly_names(&program->assembly, function) ||
         (!fs_is_local(function) &&
          fs_map_has(&program->imported_types, (uintptr_t)LLVMGlobalGetValueType(function)));
}

bool fs_may_test_for(const struct fs_program *program, LLVMValueRef constant) {
  if (!fs_is_pointer(constant) || LLVMIsNull(constant))
    return true;
  LLVMValueRef base = fs_llvm_address(program->llvm, constant).base;
  enum fs_folding folding = program->link->traits.folding;
  if (fs_may_be_discarded(program, base) || folding == FS_FOLDS_ALL ||
      (folding == FS_FOLDS_UNNAMED && LLVMGetUnnamedAddress(base) != LLVMNoUnnamedAddr))
    return false;
  return !LLVMIsAFunction(base) ||
         (fs_is_exact(base) && has_code(base) && !may_have_other_name(program, base));
}
