#include "lto/ir/values.h"

#include <string.h>

/* Whether it is `llvm.STEM.TYPE`, or the C library's STEM, STEMf or STEMl, for one of the stems. */
static bool is_named(LLVMValueRef function, const char *stems) {
  bool intrinsic = LLVMGetIntrinsicID(function);
  const char *name = fs_name(function) + (intrinsic ? strlen("llvm.") : 0);
  for (size_t length; (length = strcspn(stems, " ")); stems += length + (stems[length] == ' '))
    if (!strncmp(name, stems, length) &&
        (intrinsic ? name[length] == '.'
                   : !name[length] || (strchr("fl", name[length]) && !name[length + 1])))
      return true;
  return false;
}

static bool takes_floats(LLVMValueRef function) {
  for (LLVMValueRef at = LLVMGetFirstParam(function); at; at = LLVMGetNextParam(at))
    if (fs_holds_floats(LLVMTypeOf(at)))
      return true;
  return false;
}

bool fs_is_inexact(LLVMValueRef function) {
  static const char exact[] =
      "fabs copysign sqrt fma floor ceil trunc round roundeven rint nearbyint lround llround lrint "
      "llrint minimum maximum is.fpclass fptosi.sat fptoui.sat vector.reverse vector.reduce.fadd "
      "vector.reduce.fmul";
  /* The other intrinsics move floats about, or stand for one instruction of one target. */
  bool computes = !LLVMGetIntrinsicID(function) || fs_has(function, "speculatable");
  return computes && takes_floats(function) && !is_named(function, exact);
}

bool fs_allows(LLVMValueRef instruction, LLVMFastMathFlags flag) {
  return fs_has_fast_math(instruction) && (LLVMGetFastMathFlags(instruction) & flag);
}

bool fs_is_ordered_arithmetic(LLVMValueRef instruction) {
  return fs_holds_floats(LLVMTypeOf(instruction)) &&
         (LLVMIsABinaryOperator(instruction) || LLVMIsAIntrinsicInst(instruction)) &&
         !fs_allows(instruction, LLVMFastMathAllowReassoc);
}

bool fs_is_inexact_call(LLVMValueRef instruction) {
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(fs_callee_of(instruction)) : NULL;
  return callee && fs_is_inexact(callee) &&
         !fs_allows(instruction, fs_may_give_either_zero(instruction) ? LLVMFastMathNoSignedZeros
                                                                      : LLVMFastMathApproxFunc);
}

bool fs_may_give_either_zero(LLVMValueRef instruction) {
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(fs_callee_of(instruction)) : NULL;
  return callee &&
         is_named(callee, "minnum maxnum fmin fmax vector.reduce.fmin vector.reduce.fmax");
}
