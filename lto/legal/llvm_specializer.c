#include "lto/legal/llvm_specializer.h"

#include "lto/bridge/values.h"
#include "lto/ir/assembly.h"
#include "lto/ir/values.h"

#include <string.h>

static const char mark[] = "funcspec-restrained", optsize[] = "optsize";

static bool may_be_copied(const struct fs_assembly *assembly, LLVMValueRef function) {
  fs_each_in_function (instruction, function) {
    LLVMValueRef text = fs_assembly_of(instruction);
    if (text && !fs_may_copy_assembly(assembly, text))
      return false;
  }
  return !fs_llvm_is_interposable(function);
}

static void restrain(LLVMModuleRef module) {
  fs_scratch(scratch);
  struct fs_assembly assembly = fs_scan_assembly(&scratch, module);
  fs_each_function (at, module)
    if (!LLVMIsDeclaration(at) && !fs_has(at, optsize) && !may_be_copied(&assembly, at)) {
      fs_add_attribute(at, FS_WHOLE, optsize);
      fs_add_attribute(at, FS_WHOLE, mark);
    }
}

static void release(LLVMModuleRef module) {
  fs_each_function (at, module)
    if (fs_has(at, mark)) {
      fs_drop_attribute(at, FS_WHOLE, optsize);
      fs_drop_attribute(at, FS_WHOLE, mark);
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
