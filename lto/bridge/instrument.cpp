// Each of these is a call or two of LLVM's C++ API.
#include "lto/bridge/edit.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

const char *fs_llvm_raw_data(LLVMValueRef constant, size_t *length) {
  StringRef data = unwrap<ConstantDataSequential>(constant)->getRawDataValues();
  *length = data.size();
  return data.data();
}

LLVMValueRef fs_llvm_block_start(LLVMBasicBlockRef block) {
  return wrap(&*unwrap(block)->getFirstInsertionPt());
}

LLVMValueRef fs_llvm_gather_allocas(LLVMValueRef function) {
  BasicBlock &entry = unwrap<Function>(function)->getEntryBlock();
  Instruction *rest = nullptr;
  for (Instruction &instruction : make_early_inc_range(entry)) {
    auto *slot = dyn_cast<AllocaInst>(&instruction);
    if (!slot || !slot->isStaticAlloca())
      rest = rest ? rest : &instruction;
    else if (rest)
      slot->moveBefore(entry, rest->getIterator());
  }
  return wrap(rest);
}

LLVMBasicBlockRef fs_llvm_split_edges(LLVMValueRef terminator, unsigned successor) {
  return wrap(SplitKnownCriticalEdge(
      unwrap<Instruction>(terminator), successor,
      CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setKeepOneInputPHIs()));
}

LLVMValueRef fs_llvm_add_branch(LLVMValueRef condition, LLVMValueRef before, bool likely) {
  MDBuilder builder(unwrap(before)->getContext());
  MDNode *weights =
      likely ? builder.createLikelyBranchWeights() : builder.createUnlikelyBranchWeights();
  return wrap(SplitBlockAndInsertIfThen(unwrap(condition),
                                        unwrap<Instruction>(before)->getIterator(),
                                        /*Unreachable=*/false, weights));
}

void fs_llvm_drop_named_metadata(LLVMModuleRef module) {
  for (NamedMDNode &node : make_early_inc_range(unwrap(module)->named_metadata()))
    node.eraseFromParent();
}
