// Reads the plan off the slice, by comparing it with what it was. A function whose calls alone
// have changed is edited where it is. A clone goes to the module of its original.
#include "lto/thin/slice.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/TypeFinder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace funcspec;

namespace {

struct Plan {
  Slice &slice;
  MutableArrayRef<Patch> patches;
  MapVector<const Function *, uint32_t> homes = {}; // of the functions that patches define
  SmallPtrSet<const GlobalValue *, 16> shared = {}; // named from another module than its own

  const Slice::Origin *origin_of(const GlobalValue &global) const {
    auto found = slice.origins.find(&global);
    return found == slice.origins.end() ? nullptr : &found->second;
  }

  void note_use(const GlobalValue &global, uint32_t user) {
    const Slice::Origin *origin = origin_of(global);
    const auto *function = dyn_cast<Function>(&global);
    if (origin ? origin->module != user : homes.count(function) && homes[function] != user)
      shared.insert(&global);
  }
};

class Cutter final : public ValueMaterializer {
  Plan &plan;
  uint32_t index;
  Module patch;
  ValueToValueMapTy map;
  std::vector<const GlobalVariable *> unfilled;

  // Gives it the name and the reach that it has between modules.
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
    // A table that a trial made has no home, and each module that needs it gets a copy.
    if (isa<GlobalVariable>(real) && !origin && real->hasLocalLinkage()) {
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
    present(real, copy);
    if (!plan.origin_of(real) && plan.slice.module.getModuleFlag("cf-protection-branch"))
      copy.addFnAttr(Attribute::NoCfCheck); // nothing takes a clone's address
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

  Error cut(ArrayRef<const Function *> functions) {
    for (const Function *function : functions)
      define(*function);
    while (!unfilled.empty()) {
      const GlobalVariable *real = unfilled.back();
      unfilled.pop_back();
      if (!real->isConstant())
        return fault("the plan adds the variable " + real->getName());
      Constant *initializer = MapValue(real->getInitializer(), map, RF_None, nullptr, this);
      cast<GlobalVariable>(map[real])->setInitializer(initializer);
    }
    list_compile_units();
    raw_string_ostream stream(plan.patches[index].bitcode);
    WriteBitcodeToFile(patch, stream);
    return Error::success();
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

void compare(Plan &plan, const Slice::Snapshot &before) {
  auto *function = cast_or_null<Function>(before.function);
  const char *name = before.origin.placing->name;
  std::vector<Edit> &edits = plan.patches[before.origin.module].edits;
  if (!function) {
    edits.push_back({Edit::Remove, name});
  } else if (shape_of(*function) != before.shape) {
    edits.push_back({Edit::Replace, name});
    plan.homes[function] = before.origin.module;
  } else {
    for (auto [number, call] : enumerate(calls_in(*function)))
      if (const Value *callee = call->getCalledOperand(); callee != before.callees[number]) {
        edits.push_back({Edit::Retarget, name, callee->getName().str(), uint32_t(number)});
        plan.note_use(*cast<Function>(callee), before.origin.module);
      }
  }
}

} // namespace

Error Slice::cut(MutableArrayRef<Patch> patches) {
  Plan plan = {*this, patches};
  drop_type_names(module);
  StringMap<uint32_t> modules;
  for (const Snapshot &snapshot : snapshots)
    modules[snapshot.origin.placing->slice_name] = snapshot.origin.module;
  for (const Function &clone : module)
    if (!clone.isDeclaration() && !origins.count(&clone)) {
      auto home = modules.end(); // its name is its original's and some suffixes
      for (StringRef name = clone.getName(); home == modules.end() && name.contains('.');)
        home = modules.find(name = name.rsplit('.').first);
      plan.homes[&clone] = home == modules.end() ? snapshots.front().origin.module : home->second;
    }
  for (const Snapshot &snapshot : snapshots)
    compare(plan, snapshot);

  std::vector<std::vector<const Function *>> definitions(patches.size());
  for (auto [function, home] : plan.homes)
    definitions[home].push_back(function);
  for (auto [index, functions] : enumerate(definitions)) {
    // The order of the trials must not show, or a change elsewhere could reorder the clones.
    sort(functions,
         [](const Function *a, const Function *b) { return a->getName() < b->getName(); });
    if (Error error = functions.empty() ? Error::success() : Cutter(plan, index).cut(functions))
      return error;
  }

  std::vector<std::pair<uint32_t, Edit>> reach;
  for (const GlobalValue &global : module.global_values()) {
    const Origin *origin = plan.origin_of(global);
    const auto *function = dyn_cast<Function>(&global);
    if (origin && origin->local && plan.shared.count(&global))
      reach.push_back({origin->module, {Edit::Export, origin->placing->name, origin->link_name()}});
    else if (!origin && plan.homes.count(function) && !plan.shared.count(&global))
      reach.push_back({plan.homes[function], {Edit::Confine, global.getName().str()}});
  }
  sort(reach, [](const auto &a, const auto &b) {
    return std::tie(a.first, a.second.symbol) < std::tie(b.first, b.second.symbol);
  });
  for (auto &[index, edit] : reach)
    patches[index].edits.push_back(std::move(edit));
  return Error::success();
}
