// How many machine instructions each block of a function compiles to. The function is copied, and
// changed by passes, before it is compiled, so this follows its blocks on the way.
#ifndef FUNCSPEC_BRIDGE_MACHINE_CODE_HPP
#define FUNCSPEC_BRIDGE_MACHINE_CODE_HPP

#include "lto/bridge/analysis.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace llvm {
class MachineFunction;
}

namespace funcspec {

class InstructionCounter {
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::WeakVH>, 0> copies; // by original

public:
  // Instructions in a block, or on the way from one block to another.
  struct Count {
    llvm::BasicBlock *from, *to;
    fs_llvm_work work;
  };
  llvm::SmallVector<Count, 0> counts;

  explicit InstructionCounter(llvm::Function &function);
  // After each copy of the function.
  void follow(const llvm::ValueToValueMapTy &map);
  void count(const llvm::MachineFunction &code);
};

// Runs the counter, if there is one, when the code generator's passes are done with a function.
class CountingPasses : public llvm::legacy::PassManager {
  InstructionCounter *counter;

public:
  explicit CountingPasses(InstructionCounter *counter) : counter(counter) {}
  void add(llvm::Pass *pass) override;
};

} // namespace funcspec

#endif
