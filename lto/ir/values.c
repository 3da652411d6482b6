#include "lto/ir/values.h"

#include "lto/bridge/values.h"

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
  LLVMAttributeRef own = kind ? LLVMGetCallSiteEnumAttribute(function_or_call, index, kind) : NULL;
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(function_or_call));
  return own || !callee ? own : fs_attribute(callee, index, name);
}

bool fs_has(LLVMValueRef function_or_call, const char *attribute) {
  return fs_attribute(function_or_call, (unsigned)LLVMAttributeFunctionIndex, attribute);
}

bool fs_is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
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

bool fs_calls_named(LLVMValueRef instruction, const char *prefix) {
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
  return callee && !strncmp(fs_name(callee), prefix, strlen(prefix));
}

LLVMValueRef fs_portable_tag(LLVMValueRef tag) {
  static const char clang_root[] = "Simple C";
  size_t length = 0;
  const char *root = tag ? fs_llvm_tag_root(tag, &length) : "";
  return length >= strlen(clang_root) && !memcmp(root, clang_root, strlen(clang_root)) ? tag : NULL;
}

bool fs_is_exact(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  if (LLVMIsDeclaration(function) || linkage == LLVMAvailableExternallyLinkage ||
      fs_llvm_is_interposable(function))
    return false;
  /* Another copy of an inline function or template may be optimized differently, but it means the
   * same. LLVM inlines such a body, and so we may clone it. */
  return fs_llvm_is_final(function) || linkage == LLVMLinkOnceODRLinkage ||
         linkage == LLVMWeakODRLinkage;
}

bool fs_has_fast_math(LLVMValueRef instruction) {
  return LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction);
}

LLVMValueRef fs_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

bool fs_holds_only_numbers(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind)
    return fs_holds_only_numbers(LLVMGetElementType(type));
  return kind == LLVMIntegerTypeKind || kind == LLVMBFloatTypeKind ||
         (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind);
}
