#include "lto/edit/floats.h"

#include "lto/bridge/trial/compile.h"

#include <llvm-c/DebugInfo.h>

enum rounding { UNKNOWN, ONCE, TWICE };

static enum rounding rounding_of(const struct fs_program *program, LLVMValueRef function,
                                 LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind)
    kind = LLVMGetTypeKind(LLVMGetElementType(type));
  if (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind)
    return kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind ? TWICE : UNKNOWN;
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
    return UNKNOWN;
  }
  return fuses && target.may_fuse ? ONCE : TWICE;
}

static LLVMValueRef build(const struct fs_program *program, LLVMBuilderRef builder,
                          LLVMValueRef call, enum rounding rounding) {
  LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                             LLVMGetOperand(call, 2)};
  LLVMPositionBuilderBefore(builder, call);
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
  if (rounding == TWICE)
    return LLVMBuildFAdd(builder, LLVMBuildFMul(builder, operands[0], operands[1], ""), operands[2],
                         "");
  static const char name[] = "llvm.fma";
  LLVMTypeRef type = LLVMTypeOf(call);
  LLVMValueRef fused = LLVMGetIntrinsicDeclaration(
      program->module, LLVMLookupIntrinsicID(name, sizeof name - 1), &type, 1);
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(fused), fused, operands, 3, "");
}

void fs_pin_rounding(const struct fs_program *program, LLVMValueRef clone) {
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(program->context);
  fs_each_block (block, clone)
    for (LLVMValueRef call = LLVMGetFirstInstruction(block), next; call; call = next) {
      next = LLVMGetNextInstruction(call);
      enum rounding rounding = fs_calls_named(call, "llvm.fmuladd.") && !fs_has_fast_math(call)
                                   ? rounding_of(program, clone, LLVMTypeOf(call))
                                   : UNKNOWN;
      if (rounding == UNKNOWN)
        continue;
      LLVMReplaceAllUsesWith(call, build(program, builder, call, rounding));
      LLVMInstructionEraseFromParent(call);
    }
  LLVMDisposeBuilder(builder);
}
