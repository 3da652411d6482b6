#include "lto/bridge/values.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ModuleSymbolTable.h>

using namespace llvm;
using Symbol = object::BasicSymbolRef;

void fs_llvm_assemble(LLVMModuleRef module_handle, void (*found)(void *context, fs_llvm_assembled),
                      void *context) {
  const Module &module = *unwrap(module_handle);
  std::string complaint;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), complaint);
  if (!target || !target->hasMCAsmParser())
    return;
  ModuleSymbolTable::CollectAsmSymbols(module, [&](StringRef name, Symbol::Flags flags) {
    bool defined = !(flags & Symbol::SF_Undefined);
    found(context, {name.data(), name.size(), defined, defined && (flags & Symbol::SF_Global),
                    (flags & Symbol::SF_Weak) != 0, false});
  });
  ModuleSymbolTable::CollectAsmSymvers(module, [&](StringRef name, StringRef) {
    found(context, {name.data(), name.size(), false, false, false, true});
  });
}

LLVMValueRef fs_llvm_assembly_global(LLVMModuleRef module_handle, const char *name_text,
                                     size_t length) {
  const Module &module = *unwrap(module_handle);
  StringRef name(name_text, length);
  GlobalValue *global = module.getNamedValue(name);
  if (!global)
    global = module.getNamedValue(("\1" + name).str());
  if (!global && name.consume_front(".L"))
    if (GlobalValue *named = module.getNamedValue(name); named && named->hasPrivateLinkage())
      global = named;
  return wrap(global);
}
