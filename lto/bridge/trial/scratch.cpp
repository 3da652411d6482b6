#include "lto/bridge/trial/scratch.hpp"

using namespace llvm;
using namespace funcspec;

Scratch::Scratch(Module &program) : module("trial", program.getContext()), program(program) {
  module.setDataLayout(program.getDataLayout());
  module.setTargetTriple(program.getTargetTriple());
  SmallVector<Module::ModuleFlagEntry> flags;
  program.getModuleFlagsMetadata(flags);
  for (const Module::ModuleFlagEntry &flag : flags)
    if (flag.Key->getString() != "CG Profile") // which names the program's functions
      module.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
}

// LLVM assumes that two declarations have different addresses, but not so of a replaceable alias.
GlobalValue *Scratch::declare_alias(Type *type, unsigned space, const Twine &name) {
  Type *byte = Type::getInt8Ty(module.getContext());
  auto *anchor = cast<GlobalVariable>(module.getOrInsertGlobal("funcspec.anchor", byte));
  anchor->setInitializer(Constant::getNullValue(byte));
  anchor->setLinkage(GlobalValue::PrivateLinkage);
  return GlobalAlias::create(
      type, space, GlobalValue::WeakAnyLinkage, name,
      ConstantExpr::getPointerCast(anchor, PointerType::get(module.getContext(), space)), &module);
}

GlobalValue *Scratch::declare(GlobalValue &real) {
  if (keeps_aliases && isa<GlobalAlias, GlobalIFunc>(real)) {
    GlobalValue *copy = declare_alias(real.getValueType(), real.getAddressSpace(), real.getName());
    copy->setThreadLocalMode(real.getThreadLocalMode());
    return copy;
  }
  if (auto *type = dyn_cast<FunctionType>(real.getValueType())) {
    Function *copy = Function::Create(type, GlobalValue::ExternalLinkage, real.getAddressSpace(),
                                      real.getName(), &module);
    if (const auto *function = dyn_cast<Function>(&real)) {
      copy->setAttributes(function->getAttributes());
      copy->setCallingConv(function->getCallingConv());
      if (function->hasLocalLinkage() && !function->isIntrinsic()) // it is no library function
        copy->setName("local." + real.getName());
    } else if (program.getRtLibUseGOT()) { // -fno-plt, which is how an alias is then called
      copy->addFnAttr(Attribute::NonLazyBind);
    }
    return copy;
  }
  const auto *variable = dyn_cast<GlobalVariable>(&real);
  auto *copy = new GlobalVariable(module, real.getValueType(), variable && variable->isConstant(),
                                  GlobalValue::ExternalLinkage, nullptr, real.getName(), nullptr,
                                  real.getThreadLocalMode(), real.getAddressSpace());
  if (variable) {
    copy->copyAttributesFrom(variable);
    copy->setAlignment(variable->getPointerAlignment(program.getDataLayout()));
  }
  return copy;
}

// A label may have the address of another, or of a function.
GlobalValue *Scratch::declare(BlockAddress &label) {
  Type *byte = Type::getInt8Ty(module.getContext());
  unsigned space = label.getType()->getPointerAddressSpace();
  GlobalValue *copy =
      keeps_aliases
          ? declare_alias(byte, space, "funcspec.label")
          : new GlobalVariable(module, byte, false, GlobalValue::ExternalLinkage, nullptr,
                               "funcspec.label", nullptr, GlobalValue::NotThreadLocal, space);
  copy->setVisibility(GlobalValue::HiddenVisibility);
  return copy;
}

GlobalValue *Scratch::add_stand_in(GlobalValue &real) {
  GlobalValue *copy = declare(real);
  if (real.hasExternalWeakLinkage())
    copy->setLinkage(GlobalValue::ExternalWeakLinkage);
  if (!copy->hasName())
    copy->setName("unnamed");
  copy->setVisibility(real.getVisibility());
  copy->setDSOLocal(real.isDSOLocal());
  copy->setUnnamedAddr(real.getUnnamedAddr());
  stand_ins.emplace_back(copy, &real);
  return copy;
}

Value *Scratch::materialize(Value *value) {
  if (auto *label = dyn_cast<BlockAddress>(value);
      label && label->getFunction()->getParent() == &program && !map.count(label->getBasicBlock()))
    return stand_ins.emplace_back(declare(*label), label).first;
  auto *real = dyn_cast<GlobalValue>(value);
  return real && real->getParent() == &program ? add_stand_in(*real) : nullptr;
}

StringMap<const GlobalValue *> Scratch::globals_by_symbol() const {
  StringMap<const GlobalValue *> all;
  for (const auto &[copy, real] : stand_ins)
    if (copy) // a label stands for its function
      all[GlobalValue::dropLLVMManglingEscape(copy->getName())] =
          isa<BlockAddress>(real) ? cast<BlockAddress>(real)->getFunction()
                                  : cast<GlobalValue>(real);
  return all;
}

void Scratch::visit_functions(function_ref<void(Value *, Value *)> visit) const {
  for (const auto &[copy, real] : stand_ins)
    if (isa<Function>(real))
      visit(copy, real);
}

// Arrays of numbers have no operands, and so no entries.
static bool has_more_entries(const Constant &table, int64_t &most) {
  if (isa<GlobalValue>(table))
    return false;
  most -= table.getNumOperands();
  return most < 0 ||
         any_of(
             table.operands(),
             [&](const Use &entry) {
               return isa<Constant>(entry) && has_more_entries(*cast<Constant>(entry), most);
             });
}

void Scratch::reveal_constants(GlobalValue::LinkageTypes linkage, int64_t most_entries) {
  for (size_t i : seq(stand_ins.size())) {
    const auto *real = dyn_cast<GlobalVariable>(stand_ins[i].second);
    if (!real || !real->isConstant() || !real->hasDefinitiveInitializer())
      continue;
    auto *copy = cast<GlobalVariable>(stand_ins[i].first);
    if (int64_t most = most_entries; has_more_entries(*real->getInitializer(), most))
      continue;
    copy->setInitializer(
        MapValue(real->getInitializer(), map, RF_NoModuleLevelChanges, nullptr, this));
    copy->setLinkage(linkage);
  }
}

TargetLibraryInfoImpl Scratch::library() const {
  const TargetLibraryInfoImpl whole{Triple(program.getTargetTriple())};
  TargetLibraryInfoImpl left = whole;
  TargetLibraryInfo names(whole);
  for (unsigned number = 0; number < NumLibFuncs; number++) {
    auto which = LibFunc(number), found = which;
    const GlobalValue *global = program.getNamedValue(names.getName(which));
    const auto *function = dyn_cast_or_null<Function>(global);
    if (global && (!function || function->hasLocalLinkage() || !whole.getLibFunc(*function, found)))
      left.setUnavailable(which);
  }
  return left;
}

void Scratch::give_back() {
  for (auto &[copy, real] : stand_ins)
    if (auto *variable = dyn_cast_or_null<GlobalVariable>(copy))
      variable->setInitializer(nullptr);
  for (auto &[copy, real] : stand_ins)
    if (auto *global = cast_or_null<GlobalValue>(copy)) {
      global->removeDeadConstantUsers();
      global->replaceAllUsesWith(real);
      global->eraseFromParent();
    }
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    variable.removeFromParent();
    program.insertGlobalVariable(&variable);
  }
  for (Function &function : make_early_inc_range(module)) {
    if (GlobalValue *known =
            function.isDeclaration() ? program.getNamedValue(function.getName()) : nullptr) {
      function.replaceAllUsesWith(known);
      continue;
    }
    function.removeFromParent();
    program.getFunctionList().push_back(&function);
  }
}
