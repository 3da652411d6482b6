#include "lto/bridge/machine_code.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/IR/Function.h>

using namespace llvm;
using namespace funcspec;

Census::Census(Function &function) {
  for (BasicBlock &block : function)
    copies.emplace_back(&block, &block);
}

Census::Originals Census::originals_in(const Function &copy) const {
  DenseMap<const Value *, BasicBlock *> by_copy;
  for (const auto &[original, block] : copies)
    if (block)
      by_copy[block] = original;
  Originals originals;
  for (const BasicBlock &block : copy)
    originals.push_back(by_copy.lookup(&block));
  return originals;
}

Census::Census(Function &copy, const Originals &originals) {
  for (auto [block, original] : zip(copy, originals))
    if (original)
      copies.emplace_back(original, &block);
}

void Census::follow(const ValueToValueMapTy &map) {
  for (auto &[original, copy] : copies)
    if (copy)
      copy = map.lookup(copy);
}

void Census::take(const MachineFunction &code) {
  DenseMap<const Value *, BasicBlock *> originals;
  for (const auto &[original, copy] : copies)
    if (copy)
      originals[copy] = original;
  // A block that a pass has added lies between the nearest two that it has not.
  ReversePostOrderTraversal<const MachineFunction *> order(&code);
  SmallVector<Count, 0> places(code.getNumBlockIDs(), Count{});
  for (const MachineBasicBlock *block : order) {
    Count &own = places[block->getNumber()];
    own.from = own.to = originals.lookup(block->getBasicBlock());
    for (const MachineBasicBlock *before : block->predecessors())
      own.from = own.from ? own.from : places[before->getNumber()].from;
  }
  for (const MachineBasicBlock *block : reverse(order)) {
    Count &own = places[block->getNumber()];
    for (const MachineBasicBlock *after : block->successors())
      own.to = own.to ? own.to : places[after->getNumber()].to;
    for (const MachineInstr &instruction : *block)
      own.instructions += !instruction.isMetaInstruction();
    if (own.from || own.to)
      counts.push_back(
          {own.from ? own.from : own.to, own.to ? own.to : own.from, own.instructions});
  }
}

namespace {

struct CensusPass : MachineFunctionPass {
  static inline char id;
  Census &census;
  explicit CensusPass(Census &census) : MachineFunctionPass(id), census(census) {}
  bool runOnMachineFunction(MachineFunction &code) override {
    census.take(code);
    return false;
  }
};

} // namespace

// The target adds its whole pipeline in one call, and the last pass of it frees the machine code.
void CountingPasses::add(Pass *pass) {
  if (census && pass->getPassName() == "Free MachineFunction")
    PassManager::add(new CensusPass(*census));
  PassManager::add(pass);
}
