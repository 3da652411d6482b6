#include "lto/cpu/cpu.h"

#include "lto/bridge/trial/compile.h"

/* Whether every CPU passes a value of the type in the same registers. One with wider registers
 * would take a wide vector in one piece, and one with mask registers a vector of bits in those. */
static bool is_passed_alike(const struct fs_program *program, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMScalableVectorTypeKind:
    return false;
  case LLVMVectorTypeKind:
    return fs_bytes_of(program, type) <= FS_BASELINE_VECTOR_BYTES &&
           LLVMSizeOfTypeInBits(program->layout, LLVMGetElementType(type)) >= 8;
  case LLVMArrayTypeKind:
    return is_passed_alike(program, LLVMGetElementType(type));
  case LLVMStructTypeKind:
  case LLVMFunctionTypeKind: {
    unsigned count = LLVMGetNumContainedTypes(type);
    LLVMTypeRef parts[count + 1];
    LLVMGetSubtypes(type, parts);
    for (unsigned i = 0; i < count; i++)
      if (!is_passed_alike(program, parts[i]))
        return false;
    return true;
  }
  default:
    return true;
  }
}

/* Assembly lists what it clobbers among the baseline's registers. Under the other conventions a
 * caller expects a callee to preserve all of each vector register that the caller has. */
static bool means_the_same(const struct fs_program *program, const struct fs_node *call) {
  LLVMValueRef callee = LLVMGetCalledValue(call->value);
  size_t length = 0;
  if (LLVMIsAFunction(callee) && LLVMGetIntrinsicID(callee))
    return true;
  if (LLVMIsAInlineAsm(callee))
    LLVMGetInlineAsmAsmString(callee, &length);
  unsigned convention = LLVMGetInstructionCallConv(call->value);
  bool same = !length && (convention == LLVMCCallConv || convention == LLVMFastCallConv) &&
              !fs_has(call->value, "no_caller_saved_registers") &&
              is_passed_alike(program, LLVMTypeOf(call->value));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call->value); i++)
    same &= is_passed_alike(program, LLVMTypeOf(LLVMGetOperand(call->value, i)));
  return same;
}

/* Any fast-math flag lets the optimizer choose a result by what the target does best. Only the
 * licence to fuse is harmless, where there is nothing to fuse with. */
static bool may_vary(const struct fs_program *program, const struct fs_node *node, bool fuses) {
  LLVMFastMathFlags flags = fs_has_fast_math(node->value) ? LLVMGetFastMathFlags(node->value) : 0;
  /* fmin and fmax may give either of two zeros, and the width of a reduction decides which. */
  if (fs_may_give_either_zero(node->value))
    return true;
  if (!fuses)
    return flags & ~(LLVMFastMathFlags)LLVMFastMathAllowContract;
  LLVMTypeRef type = LLVMTypeOf(node->value);
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
    type = LLVMGetElementType(type);
  /* fs_pin_floats settles the rest. */
  bool unpinned = fs_calls_named(node->value, "llvm.fmuladd.") &&
                  fs_bytes_of(program, type) < (int64_t)sizeof(float);
  return flags || unpinned ||
         (node->opcode == LLVMFMul && fs_llvm_target(program->llvm).fuses_freely);
}

bool fs_may_gain_fma(const struct fs_body *body) {
  bool asks = false;
  fs_each_node (node, body)
    asks |= fs_calls_named(node->value, "llvm.fma.");
  for (fs_id id = body->parameter_count; asks && id < body->node_count; id++)
    asks = !may_vary(body->program, &body->nodes[id], true);
  return asks || body->program->options->fast_cpu_math;
}

enum fs_reason fs_judge_for_cpu(const struct fs_walk *walk, enum fs_cpu cpu) {
  const struct fs_body *body = walk->body;
  const struct fs_program *program = body->program;
  bool fuses = (cpu != FS_X86_64_V2 && cpu != FS_X86_64_V3) ||
               fs_llvm_has_feature(program->llvm, body->function, "+fma") ||
               fs_llvm_has_feature(program->llvm, body->function, "+fma4");
  enum fs_reason reason = FS_REASON_ALLOWED;
  if (!walk->region && !is_passed_alike(program, LLVMGlobalGetValueType(body->function)))
    return FS_REASON_CPU_ABI;
  fs_each_live (id, walk) {
    const struct fs_node *node = &body->nodes[id];
    if (fs_is_call(node) && !means_the_same(program, node))
      return FS_REASON_CPU_ABI;
    if (!program->options->fast_cpu_math && may_vary(program, node, fuses))
      reason = FS_REASON_CPU_MATH;
  }
  return reason;
}

enum fs_reason fs_judge_cpu_calls(const struct fs_body *clone) {
  bool same = is_passed_alike(clone->program, LLVMGlobalGetValueType(clone->function));
  fs_each_node (node, clone)
    same &= !fs_is_call(node) || means_the_same(clone->program, node);
  return same ? FS_REASON_ALLOWED : FS_REASON_CPU_ABI;
}
