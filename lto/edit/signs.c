#include "lto/edit/edit.h"

static bool needs_no_sign(LLVMValueRef division) {
  LLVMValueRef dividend = LLVMIsATruncInst(LLVMGetOperand(division, 0));
  LLVMValueRef divisor = LLVMIsAConstantInt(LLVMGetOperand(division, 1));
  return dividend && divisor && fs_is_scalar(LLVMTypeOf(divisor)) &&
         LLVMConstIntGetSExtValue(divisor) > 0 && LLVMGetNUW(dividend) && LLVMGetNSW(dividend);
}

void fs_drop_signs(const struct fs_program *program, LLVMValueRef clone) {
  fs_builder(builder, program->context);
  fs_each_block (block, clone)
    for (LLVMValueRef old = LLVMGetFirstInstruction(block), next; old; old = next) {
      next = LLVMGetNextInstruction(old);
      LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
      if ((opcode != LLVMSDiv && opcode != LLVMSRem) || !needs_no_sign(old))
        continue;
      LLVMPositionBuilderBefore(builder, old);
      fs_replace(old, LLVMBuildBinOp(builder, opcode == LLVMSDiv ? LLVMUDiv : LLVMURem,
                                     LLVMGetOperand(old, 0), LLVMGetOperand(old, 1), ""));
    }
}
