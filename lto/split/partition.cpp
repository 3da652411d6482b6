// LLVM's own splitter would not do, because every function must keep the size that was
// measured: it hides the constants that the code generator copies from, and gives local functions
// a linkage that can add to their code.
#include "lto/split/patch.hpp"

#include "lto/bridge/context.h"
#include "lto/split/deal.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace funcspec;

namespace {

using Homes = DenseMap<const GlobalValue *, unsigned>; // what it lacks is in partition 0

bool is_used_beyond(const Value &value, unsigned home, const Homes &homes) {
  return any_of(value.users(), [&](const User *user) {
    if (const auto *instruction = dyn_cast<Instruction>(user))
      return homes.lookup(instruction->getFunction()) != home;
    const auto *global = dyn_cast<GlobalValue>(user);
    return global ? homes.lookup(global) != home : is_used_beyond(*user, home, homes);
  });
}

// `real` is defined in another partition, and CloneModule has declared it.
void present(const GlobalValue &real, GlobalValue &copy, StringRef alias) {
  if (real.hasLocalLinkage()) {
    copy.setName(alias);
    copy.setVisibility(GlobalValue::HiddenVisibility);
  } else if (!real.canBenefitFromLocalAlias() || real.getParent()->getPIELevel() ||
             !real.getParent()->getPICLevel()) {
    copy.setVisibility(real.getVisibility());
    copy.setDSOLocal(real.isDSOLocal());
  } else {
    copy.setDSOLocal(false); // only its own object has the alias that bypasses interposition
  }
  if (is_plain_constant(real)) {
    cast<GlobalVariable>(copy).setInitializer(
        const_cast<Constant *>(cast<GlobalVariable>(real).getInitializer()));
    copy.setLinkage(GlobalValue::AvailableExternallyLinkage);
  }
}

// CloneModule copies these whatever it is told.
void leave_to_first(Module &part, StringRef assembly) {
  part.setModuleInlineAsm(assembly);
  for (GlobalIFunc &ifunc : make_early_inc_range(part.ifuncs())) {
    GlobalValue *declaration = declare_like(ifunc, part, "");
    declaration->takeName(&ifunc);
    ifunc.replaceAllUsesWith(declaration);
    ifunc.eraseFromParent();
  }
}

} // namespace

bool funcspec::cut_into_partitions(Module &module, function_ref<void(Module &)> take) {
  fs_scratch(arena);
  fs_deal deal = fs_deal_functions(&arena, wrap(&module));
  if (deal.count == 1)
    return false;
  Homes homes;
  for (auto [index, function] : enumerate(module))
    homes[&function] = deal.homes[index];
  DenseMap<const GlobalValue *, std::string> aliases;
  for (GlobalValue &global : module.global_values())
    if (global.hasLocalLinkage() && is_used_beyond(global, homes.lookup(&global), homes)) {
      if (!global.hasName())
        global.setName("unnamed");
      aliases[&global] = (global.getName() + ".part").str();
    }
  // With -fcf-protection, an alias would give its function a marker for indirect branches.
  for (Function &function : module)
    if (aliases.count(&function) && module.getModuleFlag("cf-protection-branch") &&
        !function.hasAddressTaken())
      function.addFnAttr(Attribute::NoCfCheck);

  for (unsigned index = 0; index < deal.count; index++) {
    ValueToValueMapTy map;
    std::unique_ptr<Module> part = CloneModule(
        module, map, [&](const GlobalValue *global) { return homes.lookup(global) == index; });
    for (const Function &function : module)
      if (!function.isDeclaration() && homes.lookup(&function) == index)
        copy_use_order(function, map);
    if (index)
      leave_to_first(*part, deal.assembly);
    for (const GlobalValue &real : module.global_values()) {
      auto &copy = *cast<GlobalValue>(map[&real]);
      copy.removeDeadConstantUsers();
      if (copy.isDeclaration() && copy.use_empty())
        copy.eraseFromParent();
      else if (copy.isDeclaration() && !real.isDeclaration())
        present(real, copy, aliases.lookup(&real));
      else if (aliases.count(&real))
        add_hidden_alias(copy, aliases[&real]);
    }
    take(*part);
  }
  return true;
}
