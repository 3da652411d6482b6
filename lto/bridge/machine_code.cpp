#include "lto/bridge/generate.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetSchedule.h>
#include <llvm/IR/Function.h>

using namespace llvm;
using namespace funcspec;

InstructionCounter::InstructionCounter(Function &function) {
  for (BasicBlock &block : function)
    copies.emplace_back(&block, &block);
}

void InstructionCounter::follow(const ValueToValueMapTy &map) {
  for (auto &[original, copy] : copies)
    if (copy)
      copy = map.lookup(copy);
}

void InstructionCounter::adopt(Function &copy, const SmallPtrSetImpl<BasicBlock *> &old) {
  DenseMap<const Value *, BasicBlock *> originals = originals_by_copy();
  BasicBlock *original = nullptr;
  for (BasicBlock &block : copy)
    if (old.contains(&block))
      original = originals.lookup(&block);
    else if (original)
      copies.emplace_back(original, &block);
}

DenseMap<const Value *, BasicBlock *> InstructionCounter::originals_by_copy() const {
  DenseMap<const Value *, BasicBlock *> originals;
  for (const auto &[original, copy] : copies)
    if (copy)
      originals[copy] = original;
  return originals;
}

static fs_llvm_work work_of(const TargetSchedModel &model, const MachineBasicBlock &block) {
  fs_llvm_work work = {0, 0};
  SmallVector<double> busy(model.getNumProcResourceKinds());
  for (const MachineInstr &instruction : block) {
    if (instruction.isMetaInstruction())
      continue;
    work.instructions++;
    const MCSchedClassDesc *kind =
        model.hasInstrSchedModel() ? model.resolveSchedClass(&instruction) : nullptr;
    if (kind && kind->isValid())
      for (const auto &use :
           make_range(model.getWriteProcResBegin(kind), model.getWriteProcResEnd(kind)))
        busy[use.ProcResourceIdx] +=
            double(use.ReleaseAtCycle) / model.getProcResource(use.ProcResourceIdx)->NumUnits;
  }
  for (double cycles : busy)
    work.busiest_cycles = std::max(work.busiest_cycles, cycles);
  return work;
}

void InstructionCounter::count(const MachineFunction &code) {
  TargetSchedModel model;
  model.init(&code.getSubtarget());
  DenseMap<const Value *, BasicBlock *> originals = originals_by_copy();
  // A block that a pass has added lies between the nearest two that it has not.
  ReversePostOrderTraversal<const MachineFunction *> order(&code);
  SmallVector<Count, 0> places(code.getNumBlockIDs(), Count{});
  DenseMap<const BasicBlock *, unsigned> versions;
  for (const MachineBasicBlock *block : order) {
    Count &own = places[block->getNumber()];
    own.from = own.to = originals.lookup(block->getBasicBlock());
    versions[own.to] += own.to != nullptr;
    for (const MachineBasicBlock *before : block->predecessors())
      own.from = own.from ? own.from : places[before->getNumber()].from;
  }
  for (const MachineBasicBlock *block : reverse(order)) {
    Count &own = places[block->getNumber()];
    auto source = [&](const MachineBasicBlock *before) { return places[before->getNumber()].from; };
    // One of several copies of a block runs only on the ways that lead to it.
    bool is_copy = versions.lookup(own.to) > 1 && !block->pred_empty() &&
                   all_of(block->predecessors(), [&](const MachineBasicBlock *before) {
                     return source(before) && source(before) != own.to;
                   });
    for (const MachineBasicBlock *after : block->successors())
      own.to = own.to ? own.to : places[after->getNumber()].to;
    if (!own.to && block->isReturnBlock()) // it runs no more often than the entry
      own.to = copies.front().first;
    own.work = work_of(model, *block);
    if (is_copy)
      for (const MachineBasicBlock *before : block->predecessors())
        counts.push_back({source(before), own.to, own.work});
    else if (own.from || own.to)
      counts.push_back({own.from ? own.from : own.to, own.to ? own.to : own.from, own.work});
  }
}

namespace {

struct CounterPass : MachineFunctionPass {
  static inline char id;
  InstructionCounter &counter;
  explicit CounterPass(InstructionCounter &counter) : MachineFunctionPass(id), counter(counter) {}
  bool runOnMachineFunction(MachineFunction &code) override {
    counter.count(code);
    return false;
  }
};

} // namespace

// The target adds its whole pipeline in one call, and the last pass of it frees the machine code.
void CountingPasses::add(Pass *pass) {
  if (counter && pass->getPassName() == "Free MachineFunction")
    PassManager::add(new CounterPass(*counter));
  PassManager::add(pass);
}
