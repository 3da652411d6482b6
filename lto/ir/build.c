#include "lto/ir/values.h"

void fs_dispose_builder(LLVMBuilderRef *builder) {
  LLVMDisposeBuilder(*builder);
}

LLVMValueRef fs_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *types,
                          size_t count) {
  LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
  unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
  return LLVMGetIntrinsicDeclaration(module, id, types, LLVMIntrinsicIsOverloaded(id) ? count : 0);
}

LLVMValueRef fs_build_call(LLVMBuilderRef builder, LLVMValueRef callee, LLVMValueRef *arguments) {
  LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments,
                                     LLVMCountParams(callee), "");
  LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(callee));
  return call;
}

LLVMValueRef fs_add_constant(LLVMModuleRef module, const char *name, LLVMValueRef contents) {
  LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(contents), name);
  LLVMSetInitializer(global, contents);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  return global;
}

void fs_replace(LLVMValueRef instruction, LLVMValueRef value) {
  LLVMReplaceAllUsesWith(instruction, value);
  LLVMInstructionEraseFromParent(instruction);
}
