#include "lto/legal/llvm_specializer.h"

#include "lto/bridge/values.h"
#include "lto/ir/assembly.h"
#include "lto/ir/values.h"

#include <string.h>

static const char mark[] = "funcspec-restrained", optsize[] = "optsize";

static bool may_be_copied(const struct fs_assembly *assembly, LLVMValueRef function) {
  fs_each_block (block, function)
    fs_each_instruction (instruction, block) {
      bool calls = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction) ||
                   LLVMIsACallBrInst(instruction);
      LLVMValueRef text = calls ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
      if (text && !fs_may_copy_assembly(assembly, text))
        return false;
    }
  return !fs_llvm_is_interposable(function);
}

static void restrain(LLVMModuleRef module) {
  struct fs_arena scratch = {0};
  struct fs_assembly assembly = fs_scan_assembly(&scratch, module);
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    if (!LLVMIsDeclaration(at) && !fs_has(at, optsize) && !may_be_copied(&assembly, at)) {
      fs_add_attribute(at, (unsigned)LLVMAttributeFunctionIndex, optsize);
      fs_set_attribute(at, mark, "");
    }
  fs_arena_free(&scratch);
}

static void release(LLVMModuleRef module) {
  unsigned kind = LLVMGetEnumAttributeKindForName(optsize, strlen(optsize));
  for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
    if (fs_has(at, mark)) {
      LLVMRemoveEnumAttributeAtIndex(at, LLVMAttributeFunctionIndex, kind);
      LLVMRemoveStringAttributeAtIndex(at, LLVMAttributeFunctionIndex, mark, strlen(mark));
    }
}

void fs_restrain_llvm_specializer(struct fs_restraint *restraint, const char *pass,
                                  LLVMModuleRef module) {
  if (restraint->module)
    release(restraint->module);
  restraint->module = !strcmp(pass, "IPSCCPPass") || !strcmp(pass, "ipsccp") ? module : NULL;
  if (restraint->module)
    restrain(module);
}
