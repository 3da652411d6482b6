// Modules are opened lazily and one at a time, so only the slice's bodies are ever read. In the
// slice, local linkage keeps the meaning that it has for the engine: nothing else defines the name.
#include "lto/split/slice.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>

using namespace llvm;
using namespace funcspec;

namespace {

// The modules of a slice agree on the flags that matter, so the first to have one decides it.
void drop_known_flags(Module &source, const Module &slice) {
  NamedMDNode *list = source.getModuleFlagsMetadata();
  if (!list)
    return;
  SmallVector<MDNode *> flags(list->operands());
  list->clearOperands();
  for (MDNode *flag : flags) {
    StringRef key = cast<MDString>(flag->getOperand(1))->getString();
    if (!slice.getModuleFlag(key) && key != "CG Profile")
      list->addOperand(flag);
  }
}

void make_hidden(GlobalValue &local) {
  local.setLinkage(GlobalValue::ExternalLinkage);
  local.setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace

Slice::Slice(LLVMContext &context, bool executable)
    : module("slice", context), executable(executable), mover(module) {}

Error Slice::add(uint32_t index, MemoryBufferRef bitcode, ArrayRef<fs_placing> placings) {
  if (none_of(placings, [](const fs_placing &placing) { return placing.in_slice; }))
    return Error::success();
  std::unique_ptr<Module> source =
      FS_TRY(getLazyBitcodeModule(bitcode, module.getContext(),
                                  /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/true));
  FS_TRY(source->materializeMetadata());
  drop_known_flags(*source, module);

  std::vector<GlobalValue *> wanted;
  for (const fs_placing &placing : placings) {
    GlobalValue *global = source->getNamedValue(placing.name);
    if (!global)
      return fault(Twine("the summary names ") + placing.name + ", which the module does not have");
    if (placing.direct)
      global->setDSOLocal(true);
    if (global->isDeclarationForLinker()) {
      if (placing.in_link)
        declared.push_back(&placing);
      continue;
    }
    bool local = global->hasLocalLinkage();
    bool direct = global->isDSOLocal() && (local || executable || !global->hasDefaultVisibility());
    pending.push_back({index, &placing, local, global->getVisibility(), direct});
    global->setName(placing.slice_name);
    if (local && (!placing.in_slice || (!placing.sealed && !isa<Function>(global))))
      make_hidden(*global);
    if (!placing.in_slice) {
      global->setDSOLocal(direct);
      continue;
    }
    // The linker keeps or drops a comdat as a whole.
    if (placing.sealed && global->hasExternalLinkage() && !global->hasComdat())
      sealed.push_back(&placing);
    cast<GlobalObject>(global)->setComdat(nullptr);
    FS_TRY(global->materialize());
    wanted.push_back(global);
  }
  TargetLibraryInfoImpl library{Triple(source->getTargetTriple())};
  for (const GlobalValue &global : source->global_values())
    if (LibFunc unused; !global.getValueType()->isFunctionTy() && !global.hasLocalLinkage() &&
                        library.getLibFunc(global.getName(), unused))
      taken_names.push_back(global.getName().str());
  return mover.move(
      std::move(source), wanted, [](GlobalValue &, const IRMover::ValueAdder &) {},
      /*IsPerformingImport=*/true);
}

void Slice::close() {
  for (const Origin &origin : pending) {
    GlobalValue *global = module.getNamedValue(origin.placing->slice_name);
    if (!global)
      continue;
    origins.insert({global, origin});
    auto *function = dyn_cast<Function>(global);
    if (function && function->isDeclaration())
      function->addFnAttr(FS_UNSEEN_BODY);
    else if (function)
      originals.insert({wrap(function), origin});
  }
  // A module with nothing in the slice was never opened, but its functions are no library's either.
  for (const fs_placing *placing : std::exchange(declared, {}))
    if (Function *function = module.getFunction(placing->name);
        function && function->isDeclaration())
      function->addFnAttr(FS_UNSEEN_BODY);
  for (const fs_placing *placing : sealed)
    module.getNamedValue(placing->slice_name)->setLinkage(GlobalValue::InternalLinkage);
  pending = {};
  for (const std::string &name : taken_names)
    if (!module.getNamedValue(name))
      module.getOrInsertGlobal(name, Type::getInt8Ty(module.getContext()));
}

fs_outside Slice::outside(const GlobalValue &global) const {
  auto found = origins.find(&global);
  return found == origins.end() ? fs_outside{} : found->second.placing->outside;
}
