#include "lto/ir/values.h"

#include <llvm-c/IRReader.h>
#include <stdlib.h>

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

/* Hardening is in a function's attributes: return thunks, stack protectors and probes, zeroed
 * registers, signed returns, and retpolines among the target's features. A shadow call stack is
 * left out, since the program may set it up only later. */
static void harden_like(LLVMValueRef function, LLVMValueRef model) {
  fs_each_word (name, "fn_ret_thunk_extern", "noredzone", "speculative_load_hardening", "ssp",
                "sspreq", "sspstrong", "target-cpu", "target-features", "frame-pointer",
                "probe-stack", "stack-probe-size", "stack-protector-buffer-size",
                "zero-call-used-regs", "branch-protection-pauth-lr", "guarded-control-stack",
                "sign-return-address", "sign-return-address-key")
    fs_copy_attribute(function, model, name);
  fs_add_attribute(function, FS_WHOLE,
                   "branch-target-enforcement"); /* harmless where nothing checks it */
}

LLVMModuleRef fs_parse_runtime(const char *text, LLVMValueRef model) {
  LLVMModuleRef module = LLVMGetGlobalParent(model), runtime;
  LLVMContextRef context = LLVMGetModuleContext(module);
  char *complaint;
  bool nameless = LLVMContextShouldDiscardValueNames(context);
  LLVMContextSetDiscardValueNames(context, false); /* the parser needs them */
  if (LLVMParseIRInContext(
          context, LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "funcspec", true),
          &runtime, &complaint))
    abort();
  LLVMContextSetDiscardValueNames(context, nameless);
  LLVMSetTarget(runtime, LLVMGetTarget(module));
  LLVMSetDataLayout(runtime, LLVMGetDataLayoutStr(module));
  fs_each_function (function, runtime)
    if (!LLVMIsDeclaration(function))
      harden_like(function, model);
  return runtime;
}
