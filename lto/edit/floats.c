#include "lto/edit/edit.h"

#include "lto/bridge/edit.h"
#include "lto/bridge/vectors.h"
#include "lto/legal/legal.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static const char fence[] = "llvm.arithmetic.fence";

static LLVMValueRef call_intrinsic(LLVMBuilderRef builder, const char *name,
                                   LLVMValueRef *operands) {
  LLVMTypeRef type = LLVMTypeOf(operands[0]);
  return fs_build_call(builder, fs_intrinsic(builder, name, &type, 1), operands);
}

static void pin_rounding(const struct fs_program *program, LLVMBuilderRef builder,
                         LLVMValueRef call) {
  enum fs_rounding rounding = fs_rounding_of(program, fs_function_of(call), LLVMTypeOf(call));
  if (rounding == FS_ROUNDS_SOMEHOW) /* it stays a call, and is hidden like any other */
    return;
  LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                             LLVMGetOperand(call, 2)};
  fs_replace(call,
             rounding == FS_ROUNDS_ONCE
                 ? call_intrinsic(builder, "llvm.fma", operands)
                 : LLVMBuildFAdd(builder, LLVMBuildFMul(builder, operands[0], operands[1], ""),
                                 operands[2], ""));
}

/* The code generator picks between two zeros by what it knows of the operands. It knows nothing of
 * the original's (see legal/floats.c), and a fence keeps that so. */
static void fence_operands(LLVMBuilderRef builder, LLVMValueRef call) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef operand = LLVMGetOperand(call, i);
    if (!LLVMIsAConstant(operand) && !fs_calls_named(operand, fence))
      LLVMSetOperand(call, i, call_intrinsic(builder, fence, &operand));
  }
}

/* A pragma that asks for vectors also lets LLVM reorder a sum. The original's loop has had that
 * chance, so a loop that still has the pragma adds in the order of the source. */
static void forbid_reordering(LLVMValueRef clone) {
  fs_each_block (block, clone) {
    LLVMValueRef latch = LLVMGetBasicBlockTerminator(block);
    if (fs_llvm_may_reorder(latch)) {
      fs_llvm_loop_drop(latch, "llvm.loop.vectorize.enable");
      fs_llvm_loop_drop(latch, "llvm.loop.vectorize.width");
    }
  }
}

void fs_pin_floats(const struct fs_program *program, LLVMValueRef clone) {
  fs_builder(builder, program->context);
  bool has_ordered_floats = false;
  fs_each_block (block, clone)
    for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
      next = LLVMGetNextInstruction(at);
      has_ordered_floats |= fs_is_ordered_arithmetic(at);
      if (!LLVMIsAIntrinsicInst(at) || !fs_is_inexact_call(at))
        continue;
      LLVMPositionBuilderBefore(builder, at);
      LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(at));
      if (fs_calls_named(at, "llvm.fmuladd."))
        pin_rounding(program, builder, at);
      else if (fs_may_give_either_zero(at))
        fence_operands(builder, at);
    }
  if (has_ordered_floats)
    forbid_reordering(clone);
}

bool fs_has_inexact_intrinsic(const struct fs_body *callee) {
  fs_each_node (node, callee)
    if (LLVMIsAIntrinsicInst(node->value) && fs_is_inexact_call(node->value))
      return true;
  return false;
}

void fs_hide_if_inexact(LLVMValueRef stand_in) {
  /* The function keeps its name only if each use is a call whose flags accept other bits. */
  bool licensed = true;
  fs_each_use (use, stand_in) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    licensed &= call && LLVMGetCalledValue(call) == stand_in && !fs_is_inexact_call(call);
  }
  if (!licensed && fs_is_inexact(stand_in))
    LLVMSetValueName2(stand_in, "inexact", strlen("inexact"));
}

void fs_keep_library_zeros(LLVMValueRef clone) {
  fs_each_in_function (call, clone)
    if (fs_may_give_either_zero(call) && fs_is_inexact_call(call) && !LLVMIsAIntrinsicInst(call))
      fs_add_attribute(call, FS_WHOLE, "nobuiltin");
}
