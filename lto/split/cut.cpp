// Turns the engine's edits into patches. A function whose calls alone have changed is edited where
// it is. A clone goes to the module of its original.
#include "lto/split/slice.hpp"

#include "lto/bridge/context.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace funcspec;

namespace {

// A constant that a trial made has no home, and each module that needs it gets a copy.
bool is_table(const GlobalValue &added) {
  const auto *variable = dyn_cast<GlobalVariable>(&added);
  return variable && variable->isConstant() && variable->hasLocalLinkage();
}

struct Plan {
  Slice &slice;
  MutableArrayRef<Patch> patches;
  MapVector<const GlobalValue *, uint32_t> homes = {}; // of what the patches define
  SmallPtrSet<const GlobalValue *, 16> shared = {};    // named from another module than its own

  const Slice::Origin *origin_of(const GlobalValue &global) const {
    auto found = slice.origins.find(&global);
    return found == slice.origins.end() ? nullptr : &found->second;
  }

  void note_use(const GlobalValue &global, uint32_t user) {
    const Slice::Origin *origin = origin_of(global);
    if (origin ? origin->module != user : homes.count(&global) && homes[&global] != user)
      shared.insert(&global);
  }
};

class Cutter final : public ValueMaterializer {
  Plan &plan;
  uint32_t index;
  Module patch;
  ValueToValueMapTy map;
  std::vector<const GlobalVariable *> unfilled;

  // Gives it the visibility that it has between modules.
  void present(const GlobalValue &real, GlobalValue &copy) {
    const Slice::Origin *origin = plan.origin_of(real);
    if (origin ? origin->local : real.hasLocalLinkage()) {
      copy.setVisibility(GlobalValue::HiddenVisibility);
    } else if (origin) {
      copy.setVisibility(origin->visibility);
      copy.setDSOLocal(origin->direct);
    }
  }

  Value *materialize(Value *value) override {
    const auto *real = dyn_cast<GlobalValue>(value);
    if (!real || real->getParent() == &patch)
      return nullptr;
    const Slice::Origin *origin = plan.origin_of(*real);
    GlobalValue *copy = declare_like(*real, patch, origin ? origin->link_name() : real->getName());
    bool own = origin && origin->module == index;
    plan.note_use(*real, index);
    if (own && origin->local)
      plan.patches[index].edits.push_back(
          {Edit::Borrow, origin->placing->name, origin->link_name()});
    if (!origin && is_table(*real)) {
      copy->setLinkage(real->getLinkage());
      unfilled.push_back(cast<GlobalVariable>(real));
      return copy;
    }
    present(*real, *copy);
    if (!own && is_plain_constant(*real)) {
      copy->setLinkage(GlobalValue::AvailableExternallyLinkage);
      unfilled.push_back(cast<GlobalVariable>(real));
    }
    return copy;
  }

  void define(const Function &real) {
    auto &copy = *cast<Function>(MapValue(&real, map, RF_None, nullptr, this));
    for (const Argument &argument : real.args())
      map[&argument] = copy.getArg(argument.getArgNo());
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(&copy, &real, map, CloneFunctionChangeType::DifferentModule, returns, "",
                      nullptr, nullptr, this);
    copy_use_order(real, map);
    present(real, copy);
  }

  void define(const GlobalVariable &real) {
    auto &copy = *cast<GlobalVariable>(MapValue(&real, map, RF_None, nullptr, this));
    copy.setLinkage(real.hasLocalLinkage() ? GlobalValue::ExternalLinkage : real.getLinkage());
    unfilled.push_back(&real);
  }

  void list_compile_units() {
    NamedMDNode *list = patch.getOrInsertNamedMetadata("llvm.dbg.cu");
    list->clearOperands();
    DebugInfoFinder finder;
    finder.processModule(patch);
    for (DICompileUnit *unit : finder.compile_units())
      list->addOperand(unit);
    if (list->getNumOperands())
      patch.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
    else
      list->eraseFromParent();
  }

public:
  Cutter(Plan &plan, uint32_t index)
      : plan(plan), index(index), patch("patch", plan.slice.module.getContext()) {
    patch.setDataLayout(plan.slice.module.getDataLayout());
    patch.setTargetTriple(plan.slice.module.getTargetTriple());
  }

  void cut(ArrayRef<const GlobalValue *> definitions) {
    for (const GlobalValue *real : definitions)
      if (const auto *function = dyn_cast<Function>(real))
        define(*function);
      else
        define(*cast<GlobalVariable>(real));
    while (!unfilled.empty()) {
      const GlobalVariable *real = unfilled.back();
      unfilled.pop_back();
      Constant *initializer = MapValue(real->getInitializer(), map, RF_None, nullptr, this);
      cast<GlobalVariable>(map[real])->setInitializer(initializer);
    }
    list_compile_units();
    raw_string_ostream stream(plan.patches[index].bitcode);
    WriteBitcodeToFile(patch, stream, /*ShouldPreserveUseListOrder=*/true);
  }
};

// A type's name has a number that depends on every module loaded before it, and a patch that
// changed with those would miss the cache.
void drop_type_names(const Module &module) {
  TypeFinder types;
  types.run(module, /*onlyNamed=*/true);
  for (StructType *type : types)
    type->setName("");
}

// Whatever else is new belongs to the whole program, as a run-time does. It goes to the slice's
// first module, under a name that none of that module's can have.
Error house_the_rest(Plan &plan) {
  uint32_t first = plan.slice.originals.empty() ? 0 : UINT32_MAX;
  for (const auto &original : plan.slice.originals)
    first = std::min(first, original.second.module);
  for (GlobalValue &added : plan.slice.module.global_values()) {
    if (added.isDeclaration() || plan.origin_of(added) || is_table(added) ||
        !plan.homes.insert({&added, first}).second)
      continue;
    if (!isa<Function, GlobalVariable>(added))
      return fault("the plan adds the alias " + added.getName());
    if (added.hasLocalLinkage() && !added.getName().contains("funcspec."))
      added.setName("funcspec." + added.getName());
  }
  return Error::success();
}

void retarget(Plan &plan, Function &caller, const SmallPtrSetImpl<const Value *> &redirected) {
  const Slice::Origin &origin = *plan.origin_of(caller);
  for (auto [number, call] : enumerate(calls_in(caller)))
    if (redirected.contains(call)) {
      const auto &clone = *cast<Function>(call->getCalledOperand());
      plan.patches[origin.module].edits.push_back(
          {Edit::Retarget, origin.placing->name, clone.getName().str(), uint32_t(number)});
      plan.note_use(clone, origin.module);
    }
}

void follow(Plan &plan, ArrayRef<fs_edit> edits) {
  DenseSet<LLVMValueRef> done; // an original gets the first of these that it has an edit for
  SmallPtrSet<const Value *, 16> redirected;
  for (const fs_edit &edit : edits)
    if (edit.kind == FS_REDIRECTED)
      redirected.insert(unwrap(edit.value));
  for (fs_edit_kind kind : {FS_REMOVED, FS_REPLACED, FS_REDIRECTED})
    for (const fs_edit &edit : edits) {
      if (edit.kind != kind || !done.insert(edit.original).second)
        continue;
      const Slice::Origin &origin = plan.slice.originals.at(edit.original);
      if (kind == FS_REDIRECTED)
        retarget(plan, *unwrap<Function>(edit.original), redirected);
      else
        plan.patches[origin.module].edits.push_back(
            {kind == FS_REMOVED ? Edit::Remove : Edit::Replace, origin.placing->name});
      if (kind == FS_REPLACED)
        plan.homes[unwrap<Function>(edit.original)] = origin.module;
    }
}

} // namespace

Error Slice::cut(ArrayRef<fs_edit> edits, MutableArrayRef<Patch> patches) {
  Plan plan = {*this, patches};
  drop_type_names(module);
  for (const fs_edit &edit : edits)
    if (edit.kind == FS_ADDED)
      plan.homes[unwrap<Function>(edit.value)] = originals.at(edit.original).module;
  follow(plan, edits);
  FS_TRY(house_the_rest(plan));

  std::vector<std::vector<const GlobalValue *>> definitions(patches.size());
  for (auto [global, home] : plan.homes)
    definitions[home].push_back(global);
  for (auto [index, own] : enumerate(definitions)) {
    // The order of the trials must not show, or a change elsewhere could reorder the clones.
    sort(own, [](const auto *a, const auto *b) { return a->getName() < b->getName(); });
    if (!own.empty())
      Cutter(plan, index).cut(own);
  }

  for (const GlobalValue &global : module.global_values()) {
    const Origin *origin = plan.origin_of(global);
    if (origin && origin->local && plan.shared.count(&global))
      patches[origin->module].edits.push_back(
          {Edit::Export, origin->placing->name, origin->link_name()});
    else if (!origin && global.hasLocalLinkage() && plan.homes.count(&global) &&
             !plan.shared.count(&global))
      patches[plan.homes[&global]].edits.push_back({Edit::Confine, global.getName().str()});
  }
  for (Patch &patch : patches)
    if (any_of(patch.edits, [](const Edit &edit) { return edit.kind != Edit::Direct; }))
      sort(patch.edits, [](const Edit &a, const Edit &b) {
        return std::tie(a.kind, a.symbol, a.call) < std::tie(b.kind, b.symbol, b.call);
      });
  return Error::success();
}
