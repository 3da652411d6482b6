#include "lto/ir/values.h"

#include "lto/bridge/values.h"
#include "lto/funcspec.h"

#include <string.h>

const char *fs_name(LLVMValueRef value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

LLVMAttributeRef fs_attribute(LLVMValueRef function_or_call, unsigned index, const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  if (LLVMIsAFunction(function_or_call))
    return kind ? LLVMGetEnumAttributeAtIndex(function_or_call, index, kind)
                : LLVMGetStringAttributeAtIndex(function_or_call, index, name,
                                                (unsigned)strlen(name));
  LLVMAttributeRef own =
      kind ? LLVMGetCallSiteEnumAttribute(function_or_call, index, kind)
           : LLVMGetCallSiteStringAttribute(function_or_call, index, name, (unsigned)strlen(name));
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(function_or_call));
  return own || !callee ? own : fs_attribute(callee, index, name);
}

void fs_add_attribute(LLVMValueRef function, unsigned index, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  unsigned length = (unsigned)strlen(name), kind = LLVMGetEnumAttributeKindForName(name, length);
  LLVMAddAttributeAtIndex(function, index,
                          kind ? LLVMCreateEnumAttribute(context, kind, 0)
                               : LLVMCreateStringAttribute(context, name, length, "", 0));
}

void fs_set_attribute(LLVMValueRef function, const char *name, const char *value) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(function, FS_WHOLE,
                          LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value,
                                                    (unsigned)strlen(value)));
}

bool fs_has(LLVMValueRef function_or_call, const char *attribute) {
  return fs_attribute(function_or_call, FS_WHOLE, attribute);
}

bool fs_is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool fs_is_address_taken(LLVMValueRef function) {
  fs_each_use (use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (!fs_callee_of(user) ||
        use != LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1))
      return true;
  }
  return false;
}

bool fs_is_pointer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool fs_is_scalar(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind:
    return LLVMGetIntTypeWidth(type) <= 64;
  case LLVMPointerTypeKind:
    return LLVMGetPointerAddressSpace(type) == 0;
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind:
    return true;
  default:
    return false;
  }
}

bool fs_is_vector_of_numbers(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind && fs_holds_only_numbers(type) &&
         fs_is_scalar(LLVMGetElementType(type));
}

bool fs_calls_named(LLVMValueRef instruction, const char *prefix) {
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
  return callee && !strncmp(fs_name(callee), prefix, strlen(prefix));
}

bool fs_is_exact(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  if (LLVMIsDeclaration(function) || linkage == LLVMAvailableExternallyLinkage)
    return false;
  if (linkage == LLVMExternalLinkage && fs_has(function, FS_BOUND_WITHIN))
    return true;
  if (fs_llvm_is_interposable(function))
    return false;
  /* Another copy of an inline function or template may be optimized differently, but it means the
   * same. LLVM inlines such a body, and so we may clone it. */
  return fs_llvm_is_final(function) || linkage == LLVMLinkOnceODRLinkage ||
         linkage == LLVMWeakODRLinkage;
}

bool fs_may_be_replaced(LLVMValueRef function) {
  if (fs_has(function, FS_UNSEEN_BODY))
    return !fs_llvm_is_final(function);
  return !LLVMIsDeclaration(function) && !fs_is_exact(function) &&
         LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage;
}

bool fs_has_fast_math(LLVMValueRef instruction) {
  return LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction);
}

bool fs_is_sanitized(LLVMValueRef function) {
  static const char *const marks[] = {"sanitize_address", "sanitize_hwaddress",
                                      "sanitize_memory",  "sanitize_thread",
                                      "sanitize_type",    "sanitize_numerical_stability"};
  for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
    if (fs_has(function, marks[i]))
      return true;
  return false;
}

LLVMValueRef fs_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

LLVMValueRef fs_callee_of(LLVMValueRef value) {
  return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value) ? LLVMGetCalledValue(value) : NULL;
}

LLVMValueRef fs_assembly_of(LLVMValueRef instruction) {
  return LLVMIsAInlineAsm(LLVMIsACallBrInst(instruction) ? LLVMGetCalledValue(instruction)
                                                         : fs_callee_of(instruction));
}

unsigned fs_metadata_kind(LLVMValueRef value, const char *name) {
  return LLVMGetMDKindIDInContext(LLVMGetTypeContext(LLVMTypeOf(value)), name,
                                  (unsigned)strlen(name));
}

bool fs_has_weights(LLVMValueRef branch) {
  return LLVMGetMetadata(branch, fs_metadata_kind(branch, "prof"));
}

LLVMTypeKind fs_kind_of_lanes(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  bool vector = kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind;
  return vector ? LLVMGetTypeKind(LLVMGetElementType(type)) : kind;
}

bool fs_holds_floats(LLVMTypeRef type) {
  LLVMTypeKind kind = fs_kind_of_lanes(type);
  return kind == LLVMBFloatTypeKind || (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind);
}

bool fs_holds_only_numbers(LLVMTypeRef type) {
  return fs_kind_of_lanes(type) == LLVMIntegerTypeKind || fs_holds_floats(type);
}
