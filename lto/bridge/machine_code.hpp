// How many machine instructions each block of a function compiles to. The function is copied, and
// changed by passes, before it is compiled, so this follows its blocks on the way.
#ifndef FUNCSPEC_BRIDGE_MACHINE_CODE_HPP
#define FUNCSPEC_BRIDGE_MACHINE_CODE_HPP

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace llvm {
class MachineFunction;
}

namespace funcspec {

class Census {
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::WeakVH>, 0> copies; // by original

public:
  // Instructions in a block, or on the way from one block to another.
  struct Count {
    llvm::BasicBlock *from, *to;
    unsigned instructions;
  };
  llvm::SmallVector<Count, 0> counts;

  explicit Census(llvm::Function &function);
  // For each block of a copy, in order, its original or null. With these, a census goes on in a
  // copy that another context has read; it never looks into an original.
  using Originals = llvm::SmallVector<llvm::BasicBlock *, 0>;
  Originals originals_in(const llvm::Function &copy) const;
  Census(llvm::Function &copy, const Originals &originals);
  // After each copy of the function.
  void follow(const llvm::ValueToValueMapTy &map);
  void take(const llvm::MachineFunction &code);
};

// Takes the census, if there is one, when the code generator's passes are done with a function.
class CountingPasses : public llvm::legacy::PassManager {
  Census *census;

public:
  explicit CountingPasses(Census *census) : census(census) {}
  void add(llvm::Pass *pass) override;
};

} // namespace funcspec

#endif
