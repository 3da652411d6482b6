// LLVM's own splitter would not do, because every function must keep the size that the ledger
// measured: it hides the constants that the code generator copies from, and gives local functions
// a linkage that can add to their code. Here functions are dealt out in runs that keep their order,
// and the first partition has all that cannot move.
#include "lto/thin/partition.hpp"

#include "lto/core/tuning.h"
#include "lto/thin/patch.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace funcspec;

namespace {

using Homes = DenseMap<const GlobalValue *, unsigned>; // what it lacks is in partition 0

bool is_movable(const Function &function) {
  auto has_assembly = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && call->isInlineAsm();
  };
  auto is_plain_use = [](const User *user) {
    return !isa<BlockAddress, GlobalAlias, GlobalIFunc>(user);
  };
  return !function.isDeclarationForLinker() && !function.hasComdat() && !function.hasSection() &&
         none_of(function, std::mem_fn(&BasicBlock::hasAddressTaken)) &&
         none_of(instructions(function), has_assembly) && all_of(function.users(), is_plain_use);
}

// It may name a function, with no use to show for it.
std::string all_assembly(const Module &module) {
  std::string text = module.getModuleInlineAsm();
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm())
        text += cast<InlineAsm>(call->getCalledOperand())->getAsmString();
  return text;
}

Homes deal(const Module &module, unsigned count) {
  std::string assembly = all_assembly(module);
  std::vector<const Function *> movable;
  uint64_t total = 0, dealt = 0;
  for (const Function &function : module) {
    total += function.getInstructionCount();
    if (is_movable(function) && !StringRef(assembly).contains(function.getName()))
      movable.push_back(&function);
    else
      dealt += function.getInstructionCount();
  }
  Homes homes;
  for (const Function *function : movable) {
    homes[function] = dealt * count / std::max<uint64_t>(total, 1);
    dealt += function->getInstructionCount();
  }
  return homes;
}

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
void leave_to_first(Module &part) {
  part.setModuleInlineAsm("");
  for (GlobalIFunc &ifunc : make_early_inc_range(part.ifuncs())) {
    GlobalValue *declaration = declare_like(ifunc, part, "");
    declaration->takeName(&ifunc);
    ifunc.replaceAllUsesWith(declaration);
    ifunc.eraseFromParent();
  }
}

} // namespace

unsigned funcspec::count_partitions(const Module &module) {
  uint64_t count = 0;
  for (const Function &function : module)
    count += function.getInstructionCount();
  return std::clamp<uint64_t>(count / FS_PARTITION_INSTRUCTIONS, 1, FS_MOST_PARTITIONS);
}

void funcspec::partition(Module &module, unsigned count, function_ref<void(Module &)> take) {
  Homes homes = deal(module, count);
  DenseMap<const GlobalValue *, std::string> aliases;
  for (GlobalValue &global : module.global_values())
    if (global.hasLocalLinkage() && is_used_beyond(global, homes.lookup(&global), homes)) {
      if (!global.hasName())
        global.setName("unnamed");
      aliases[&global] = (global.getName() + ".part").str();
    }
  // A partition alone would not show whose address the program takes.
  for (Function &function : module)
    if (aliases.count(&function))
      spare_branch_marker(function);

  for (unsigned index = 0; index < count; index++) {
    ValueToValueMapTy map;
    std::unique_ptr<Module> part = CloneModule(
        module, map, [&](const GlobalValue *global) { return homes.lookup(global) == index; });
    if (index)
      leave_to_first(*part);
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
}
