#include "lto/ir/values.h"

#include "lto/bridge/values.h"
#include "lto/funcspec.h"

#include <string.h>

const char *fs_name(LLVMValueRef value) {
  return LLVMGetValueName2(value, &(size_t){0});
}

bool fs_is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool fs_is_defined_here(LLVMValueRef global) {
  return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

bool fs_is_callee_use(LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  return fs_callee_of(user) &&
         use == LLVMGetOperandUse(user, (unsigned)LLVMGetNumOperands(user) - 1);
}

bool fs_is_address_taken(LLVMValueRef function) {
  fs_each_use (use, function)
    if (!fs_is_callee_use(use))
      return true;
  return false;
}

LLVMValueRef fs_accessed_pointer(LLVMValueRef value) {
  bool store = LLVMIsAStoreInst(value);
  return store || LLVMIsALoadInst(value) ? LLVMGetOperand(value, store) : NULL;
}

LLVMTypeRef fs_accessed_type(LLVMValueRef load_or_store) {
  return LLVMTypeOf(LLVMIsAStoreInst(load_or_store) ? LLVMGetOperand(load_or_store, 0)
                                                    : load_or_store);
}

bool fs_is_only_tested_for_zero(LLVMValueRef value) {
  fs_each_use (use, value) {
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetUser(use));
    if (!test || LLVMGetICmpPredicate(test) > LLVMIntNE || !LLVMIsNull(LLVMGetOperand(test, 1)))
      return false;
  }
  return true;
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
  return callee && fs_starts_with(fs_name(callee), prefix);
}

bool fs_is_exact(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  if (!fs_is_defined_here(function))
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
  return fs_is_defined_here(function) && !fs_is_exact(function);
}

bool fs_has_fast_math(LLVMValueRef instruction) {
  return LLVMCanValueUseFastMathFlags(instruction) && LLVMGetFastMathFlags(instruction);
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

LLVMValueRef fs_portable_tag(LLVMValueRef tag) {
  return tag && fs_starts_with(fs_llvm_tag_root(tag), "Simple C") ? tag : NULL;
}

static bool is_named(const char *text, const char *name, size_t length) {
  return strlen(text) == length && !memcmp(text, name, length);
}

LLVMValueRef fs_tag_within(LLVMValueRef function, LLVMValueRef tag) {
  static const char flang[] = "Flang function root ", external[] = "_QP";
  if (!tag || !fs_starts_with(fs_llvm_tag_root(tag), flang))
    return fs_portable_tag(tag);
  const char *root = fs_llvm_tag_root(tag) + strlen(flang), *name = fs_name(function);
  size_t length = strcspn(name, ".");
  /* The symbol of the external procedure _QPname is name_. */
  bool own = is_named(root, name, length) || (length && fs_starts_with(root, external) &&
                                              is_named(root + strlen(external), name, length - 1));
  return own ? tag : NULL;
}
