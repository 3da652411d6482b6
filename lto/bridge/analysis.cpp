#include "lto/bridge/analysis.h"

#include "lto/bridge/context.h"
#include "lto/bridge/version.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

/* GlobalsAA visits the functions that the call graph's root leads to, and may take any other for
 * one that writes nothing. But the callers of a local function may be outside a slice, or in
 * assembly. */
static void analyse_globals(Module &module, ModuleAnalysisManager &analyses) {
  CallGraph &graph = analyses.getResult<CallGraphAnalysis>(module);
  for (Function &function : module)
    if (function.hasLocalLinkage())
      graph.getExternalCallingNode()->addCalledFunction(nullptr, graph[&function]);
  analyses.getResult<GlobalsAA>(module);
}

fs_llvm *fs_llvm_open(LLVMModuleRef module, LLVMTargetMachineRef machine, fs_llvm_policy policy) {
  auto *llvm =
      new fs_llvm{policy, *unwrap(module), *reinterpret_cast<TargetMachine *>(machine), {}, {}};
  funcspec::register_analyses(llvm->analyses, llvm->machine);
  analyse_globals(llvm->module, llvm->analyses.modules);
  return llvm;
}

void fs_llvm_close(fs_llvm *llvm) {
  delete llvm;
}

void fs_llvm_forget(fs_llvm *llvm, LLVMValueRef function) {
  llvm->analyses.functions.clear(*unwrap<Function>(function), "");
  erase(llvm->analysed, unwrap<Function>(function));
}

void fs_llvm::touch(Function &function) {
  erase(analysed, &function);
  analysed.insert(analysed.begin(), &function);
  while (analysed.size() > most_analysed)
    fs_llvm_forget(this, wrap(analysed.back()));
}

uint32_t fs_llvm_blocks(LLVMValueRef function, fs_llvm_block *blocks) {
  DominatorTree dominators(*unwrap<Function>(function));
  LoopInfo loops(dominators);
  auto header = [](const Loop *loop) { return loop ? wrap(loop->getHeader()) : nullptr; };
  uint32_t count = 0;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(unwrap<Function>(function))) {
    const DomTreeNode *dominator = dominators.getNode(block)->getIDom();
    const Loop *loop = loops.getLoopFor(block);
    blocks[count++] = {wrap(block), dominator ? wrap(dominator->getBlock()) : nullptr, header(loop),
                       header(loop ? loop->getParentLoop() : nullptr)};
  }
  return count;
}

double fs_llvm_probability(fs_llvm *llvm, LLVMBasicBlockRef from, unsigned successor) {
  BranchProbability probability = llvm->get<BranchProbabilityAnalysis>(*unwrap(from)->getParent())
                                      .getEdgeProbability(unwrap(from), successor);
  return double(probability.getNumerator()) / BranchProbability::getDenominator();
}

bool fs_llvm_is_address_taken(LLVMBasicBlockRef block) {
  return unwrap(block)->hasAddressTaken();
}

LLVMBasicBlockRef fs_llvm_successor_for(LLVMValueRef terminator, LLVMValueRef constant) {
  const auto *number = unwrap<ConstantInt>(constant);
  if (auto *choice = dyn_cast<SwitchInst>(unwrap(terminator)))
    return wrap(choice->findCaseValue(number)->getCaseSuccessor());
  return wrap(unwrap<BranchInst>(terminator)->getSuccessor(number->isZero()));
}

bool fs_llvm_entry_count(LLVMValueRef function, double *count) {
  auto entries = unwrap<Function>(function)->getEntryCount();
  if (entries)
    *count = double(entries->getCount());
  return entries.has_value();
}

namespace {
struct Assume : SCEVRewriteVisitor<Assume> {
  function_ref<LLVMValueRef(LLVMValueRef)> constant_of;

  Assume(ScalarEvolution &evolution, decltype(constant_of) constant_of)
      : SCEVRewriteVisitor(evolution), constant_of(constant_of) {}

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the visitor finds it by name
  const SCEV *visitUnknown(const SCEVUnknown *unknown) {
    auto *number = dyn_cast_or_null<ConstantInt>(unwrap(constant_of(wrap(unknown->getValue()))));
    return number ? SE.getConstant(number) : unknown;
  }
};
} // namespace

struct fs_llvm_trips fs_llvm_trips(fs_llvm *llvm, LLVMBasicBlockRef header,
                                   LLVMValueRef (*constant_of)(const void *, LLVMValueRef),
                                   const void *context) {
  const Function &function = *unwrap(header)->getParent();
  const Loop *loop = llvm->get<LoopAnalysis>(function).getLoopFor(unwrap(header));
  ScalarEvolution &evolution = llvm->get<ScalarEvolutionAnalysis>(function);
  const SCEV *repeats = evolution.getSymbolicMaxBackedgeTakenCount(loop);
  if (isa<SCEVCouldNotCompute>(repeats))
    return {false, 0, 0};
  auto lookup = [&](LLVMValueRef value) { return constant_of(context, value); };
  if (constant_of)
    repeats = Assume(evolution, lookup).visit(repeats);
  // Where one exit has a bound and no count, the bound is only the range of the counter's type.
  bool is_range = loop->getExitingBlock() && !evolution.hasLoopInvariantBackedgeTakenCount(loop);
  const auto *number = is_range ? nullptr : dyn_cast<SCEVConstant>(repeats);
  return {true, number ? number->getAPInt().getLimitedValue() + 1 : 0,
          evolution.getSmallConstantMaxTripCount(loop)};
}

static unsigned cost_of(fs_llvm *llvm, LLVMValueRef value,
                        TargetTransformInfo::TargetCostKind kind) {
  const auto *instruction = unwrap<Instruction>(value);
  InstructionCost cost = llvm->get<TargetIRAnalysis>(*instruction->getFunction())
                             .getInstructionCost(instruction, kind);
  return cost.isValid() && cost >= 0 ? unsigned(funcspec::value_of(cost)) : 1;
}

unsigned fs_llvm_size_cost(fs_llvm *llvm, LLVMValueRef instruction) {
  return cost_of(llvm, instruction, TargetTransformInfo::TCK_CodeSize);
}

unsigned fs_llvm_speed_cost(fs_llvm *llvm, LLVMValueRef instruction) {
  return cost_of(llvm, instruction, TargetTransformInfo::TCK_RecipThroughput);
}
