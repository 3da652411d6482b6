#include "lto/legal/legal.h"

#include "lto/bridge/trial/compile.h"

enum fs_rounding fs_rounding_of(const struct fs_program *program, LLVMValueRef function,
                                LLVMTypeRef type) {
  LLVMTypeKind kind = fs_kind_of_lanes(type);
  if (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind)
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind ? FS_ROUNDS_TWICE
                                                                     : FS_ROUNDS_SOMEHOW;
  struct fs_llvm_target target = fs_llvm_target(program->llvm);
  bool fuses;
  switch (target.family) {
  case FS_LLVM_X86:
    fuses = fs_llvm_has_feature(program->llvm, function, "+fma") ||
            fs_llvm_has_feature(program->llvm, function, "+fma4");
    break;
  case FS_LLVM_AARCH64:
    fuses = true;
    break;
  case FS_LLVM_RISCV:
    fuses = fs_llvm_has_feature(program->llvm, function, kind == LLVMFloatTypeKind ? "+f" : "+d");
    break;
  default:
    return FS_ROUNDS_SOMEHOW;
  }
  return fuses && target.may_fuse ? FS_ROUNDS_ONCE : FS_ROUNDS_TWICE;
}

static bool is_on_x87(const struct fs_body *body, LLVMTypeRef type) {
  struct fs_llvm *llvm = body->program->llvm;
  LLVMTypeKind kind = fs_kind_of_lanes(type);
  return (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) &&
         fs_llvm_target(llvm).family == FS_LLVM_X86 &&
         !fs_llvm_has_feature(llvm, body->function, kind == LLVMFloatTypeKind ? "+sse" : "+sse2");
}

/* Whether the code generator, which looks only within one block, might prove the value no NaN. */
static bool may_look_like_number(LLVMValueRef value, int depth) {
  enum { MOST_DEPTH = 6 }; /* as far as the code generator looks */
  if (LLVMIsAConstant(value) || LLVMIsASIToFPInst(value) || LLVMIsAUIToFPInst(value))
    return true;
  if (depth == MOST_DEPTH || !LLVMIsAInstruction(value) || LLVMIsABinaryOperator(value) ||
      LLVMIsAPHINode(value) || fs_calls_named(value, "llvm.fmuladd."))
    return false;
  for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++) {
    LLVMValueRef operand = LLVMGetOperand(value, i);
    if (fs_holds_floats(LLVMTypeOf(operand)) && !LLVMIsUndef(operand) &&
        may_look_like_number(operand, depth + 1))
      return true;
  }
  return false;
}

/* Of two zeros, x86 code for fmax gives the second operand if that is known to be no NaN, and else
 * the first. A constant is always known. */
static bool picks_zero_by_context(const struct fs_body *body, LLVMValueRef call) {
  return fs_may_give_either_zero(call) && fs_is_inexact_call(call) &&
         fs_llvm_target(body->program->llvm).family == FS_LLVM_X86 &&
         LLVMGetNumArgOperands(call) == 2 && !LLVMIsAConstant(LLVMGetOperand(call, 1)) &&
         may_look_like_number(LLVMGetOperand(call, 1), 0);
}

bool fs_rounds_by_context(const struct fs_body *body) {
  if (body->program->options->fast_cpu_math)
    return false;
  fs_each_node (node, body) {
    LLVMValueRef value = node->value;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!fs_is_ordered_arithmetic(value))
      continue;
    if (is_on_x87(body, type) || picks_zero_by_context(body, value) ||
        (node->opcode == LLVMFMul && fs_allows(value, LLVMFastMathAllowContract) &&
         fs_rounding_of(body->program, body->function, type) != FS_ROUNDS_TWICE))
      return true;
  }
  return false;
}
