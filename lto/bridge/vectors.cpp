#include "lto/bridge/vectors.h"

#include "lto/bridge/context.h"
#include "lto/bridge/generate.hpp"
#include "lto/bridge/version.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>

using namespace llvm;

constexpr char deferred_mark[] = FS_LLVM_DEFERRED, number_mark[] = "funcspec.number";
constexpr char features_attribute[] = "target-features";

void fs_llvm_defer(fs_llvm *llvm, LLVMBasicBlockRef block_handle) {
  const BasicBlock *block = unwrap(block_handle);
  if (Loop *loop = llvm->get<LoopAnalysis>(*block->getParent()).getLoopFor(block))
    addStringMetadataToLoop(loop, deferred_mark, 1);
}

static MDNode *deferred_loop_of(const BasicBlock &block) {
  MDNode *loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
  return loop && findOptionMDForLoopID(loop, deferred_mark) ? loop : nullptr;
}

void fs_llvm_defer_call(LLVMValueRef call_handle) {
  auto *call = unwrap<CallInst>(call_handle);
  call->setMetadata(deferred_mark, MDNode::get(call->getContext(), {}));
}

static bool is_deferred_call(const Instruction &instruction) {
  return isa<CallInst>(instruction) && instruction.hasMetadataOtherThanDebugLoc() &&
         instruction.getMetadata(deferred_mark);
}

bool fs_llvm_is_deferred(LLVMValueRef function_handle) {
  const Function &function = *unwrap<Function>(function_handle);
  return (any_of(function, deferred_loop_of) || any_of(instructions(function), is_deferred_call)) &&
         !function.hasOptNone() &&
         none_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); });
}

void fs_llvm_drop_deferrals(LLVMValueRef function) {
  for (Instruction &instruction : instructions(unwrap<Function>(function)))
    if (is_deferred_call(instruction))
      instruction.setMetadata(deferred_mark, nullptr);
  DenseMap<MDNode *, MDNode *> unmarked; /* the latches of a loop must agree */
  for (BasicBlock &block : *unwrap<Function>(function))
    if (MDNode *loop = deferred_loop_of(block)) {
      if (!unmarked.count(loop))
        unmarked[loop] =
            makePostTransformationMetadata(block.getContext(), loop, {deferred_mark}, {});
      block.getTerminator()->setMetadata(LLVMContext::MD_loop, unmarked[loop]);
    }
}

bool fs_llvm_may_reorder(LLVMValueRef latch_branch) {
  MDNode *loop = unwrap<Instruction>(latch_branch)->getMetadata(LLVMContext::MD_loop);
  auto number = [&](StringRef name) -> uint64_t {
    const MDNode *property = loop ? findOptionMDForLoopID(loop, name) : nullptr;
    const auto *value = property && property->getNumOperands() == 2
                            ? mdconst::dyn_extract<ConstantInt>(property->getOperand(1))
                            : nullptr;
    return value ? value->getZExtValue() : 0;
  };
  uint64_t width = number("llvm.loop.vectorize.width");
  return width > 1 || number("llvm.loop.vectorize.enable");
}

void fs_llvm_visit_loops(LLVMValueRef function_handle,
                         void (*visit)(void *context, fs_llvm_loop loop), void *context) {
  Function &function = *unwrap<Function>(function_handle);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  TargetLibraryInfoImpl functions{Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo library(functions);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<LLVMBasicBlockRef> blocks;
    for (BasicBlock *block : loop->blocks())
      blocks.push_back(wrap(block));
    visit(context, {blocks.data(), blocks.size(), evolution.getSmallConstantMaxTripCount(loop)});
  }
}

/* The step of a vector loop's counter, which is its first phi; 0 if it holds no vector. */
static unsigned lanes_of(const Loop &loop, ScalarEvolution &evolution) {
  auto *counter = dyn_cast<PHINode>(&loop.getHeader()->front());
  bool has_vectors = any_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &each) {
      return any_of(each.operand_values(),
                    [](const Value *operand) { return operand->getType()->isVectorTy(); });
    });
  });
  if (!has_vectors || !counter || !counter->getType()->isIntegerTy())
    return 0;
  const auto *recurrence = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(counter));
  const SCEV *step = recurrence ? recurrence->getStepRecurrence(evolution) : nullptr;
  if (const auto *scalable = dyn_cast_or_null<SCEVMulExpr>(step))
    step = scalable->getOperand(0);
  const auto *number = dyn_cast_or_null<SCEVConstant>(step);
  return number ? unsigned(number->getAPInt().getLimitedValue(UINT16_MAX)) : 0;
}

void fs_llvm_try_vectorizer(fs_llvm *llvm, LLVMValueRef function_handle, const char *features,
                            void (*visit)(void *context, fs_llvm_vector_loop loop), void *context) {
  Function &function = *unwrap<Function>(function_handle);
  funcspec::Silence silence(function.getContext());
  ValueToValueMapTy map;
  Function &copy = *funcspec::copy_plainly(function, llvm->module, map, nullptr);
  copy.addFnAttr(features_attribute, features);
  {
    funcspec::Analyses analyses;
    funcspec::register_analyses(analyses, llvm->machine);
    FunctionAnalysisManager &cache = analyses.functions;
    /* A vector loop inherits the properties of its scalar loop. */
    SmallVector<BasicBlock *> headers;
    for (BasicBlock &block : function) {
      auto *copied = cast<BasicBlock>(map[&block]);
      Loop *loop = cache.getResult<LoopAnalysis>(copy).getLoopFor(copied);
      if (loop && loop->isInnermost() && loop->getHeader() == copied) {
        addStringMetadataToLoop(loop, number_mark, headers.size());
        headers.push_back(&block);
      }
    }
    map.clear();
    FunctionPassManager passes;
    passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
    passes.addPass(LoopVectorizePass());
    passes.run(copy, cache);

    MapVector<int, std::pair<unsigned, const Loop *>> widest;
    for (const Loop *loop : cache.getResult<LoopAnalysis>(copy).getLoopsInPreorder()) {
      std::optional<int> number = getOptionalIntLoopAttribute(loop, number_mark);
      if (!number || !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
        continue;
      unsigned lanes = lanes_of(*loop, cache.getResult<ScalarEvolutionAnalysis>(copy));
      if (lanes > std::max(widest.lookup(*number).first, 1U))
        widest[*number] = {lanes, loop};
    }
    for (auto &[number, found] : widest) {
      SmallVector<LLVMBasicBlockRef> blocks;
      for (BasicBlock *block : found.second->blocks())
        blocks.push_back(wrap(block));
      visit(context, {wrap(headers[number]), found.first, blocks.data(), blocks.size()});
    }
  }
  copy.eraseFromParent();
}

void fs_llvm_try_packing(fs_llvm *llvm, LLVMValueRef function_handle, const char *features,
                         void (*visit)(void *context, LLVMBasicBlockRef block,
                                       LLVMBasicBlockRef packed),
                         void *context) {
  Function &function = *unwrap<Function>(function_handle);
  funcspec::Silence silence(function.getContext());
  ValueToValueMapTy map;
  Function &copy = *funcspec::copy_plainly(function, llvm->module, map, nullptr);
  map.clear();
  copy.addFnAttr(features_attribute, features);
  {
    funcspec::Analyses analyses;
    funcspec::register_analyses(analyses, llvm->machine);
    SLPVectorizerPass().run(copy, analyses.functions);
  }
  for (auto [block, packed] : zip(function, copy))
    visit(context, wrap(&block), wrap(&packed));
  copy.eraseFromParent();
}

unsigned fs_llvm_cost_with(fs_llvm *llvm, LLVMValueRef instruction_handle, const char *features) {
  auto *instruction = unwrap<Instruction>(instruction_handle);
  Function &function = *instruction->getFunction();
  AttributeList own = function.getAttributes();
  function.addFnAttr(features_attribute, features);
  InstructionCost cost = llvm->machine.getTargetTransformInfo(function).getInstructionCost(
      instruction, TargetTransformInfo::TCK_RecipThroughput);
  function.setAttributes(own);
  return cost.isValid() && cost >= 0 ? unsigned(funcspec::value_of(cost)) : 1;
}
