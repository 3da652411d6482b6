#include "lto/legal/floats.h"

#include "lto/bridge/trial/compile.h"
#include "lto/ir/floats.h"

enum fs_rounding fs_rounding_of(const struct fs_program *program, LLVMValueRef function,
                                LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind)
    kind = LLVMGetTypeKind(LLVMGetElementType(type));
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
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) &&
         fs_llvm_target(llvm).family == FS_LLVM_X86 &&
         !fs_llvm_has_feature(llvm, body->function, kind == LLVMFloatTypeKind ? "+sse" : "+sse2");
}

bool fs_rounds_by_context(const struct fs_body *body) {
  if (body->program->options->fast_cpu_math)
    return false;
  for (fs_id id = body->parameter_count; id < body->node_count; id++) {
    LLVMValueRef value = body->nodes[id].value;
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!fs_is_ordered_arithmetic(value))
      continue;
    if (is_on_x87(body, type) ||
        (body->nodes[id].opcode == LLVMFMul && fs_allows(value, LLVMFastMathAllowContract) &&
         fs_rounding_of(body->program, body->function, type) != FS_ROUNDS_TWICE))
      return true;
  }
  return false;
}
