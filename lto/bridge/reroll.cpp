#include "lto/bridge/edit.h"

#include "lto/bridge/context.h"
#include "lto/bridge/version.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace {

/* A value of the loop is a counter, which is linear in the iteration; a carried value, which is any
 * other phi; or work. The work must be `copies` runs that match, instruction by instruction. */
class Reroller {
public:
  Reroller(Loop &loop, ScalarEvolution &evolution)
      : loop(loop), evolution(evolution), block(*loop.getHeader()),
        branch(*cast<BranchInst>(block.getTerminator())),
        repeats(evolution.getBackedgeTakenCount(&loop)) {
    for (Instruction &each : block)
      if (!isa<PHINode>(each) && !counter(&each) && &each != &branch &&
          !(&each == branch.getCondition() && isa<CmpInst>(each) && each.hasOneUse())) {
        places[&each] = work.size();
        work.push_back(&each);
      }
  }

  bool matches(unsigned factor) {
    copies = factor;
    length = work.size() / copies;
    steps.clear();
    if (!length || work.size() % copies || isa<SCEVCouldNotCompute>(repeats) ||
        repeats->getType()->getIntegerBitWidth() > 64)
      return false;
    for (unsigned i = length; i < work.size(); i++)
      if (!is_copy(*work[i % length], *work[i], i / length))
        return false;
    /* Only the last copy's values outlive an iteration. */
    for (Instruction &each : block) {
      bool carried = isa<PHINode>(each) && !counter(&each);
      if ((carried && !is_last(next_of(&each))) ||
          (is_used_later(each) && !counter(&each) && !is_last(&each)))
        return false;
    }
    return true;
  }

  void rewrite() {
    auto expander = funcspec::expander_for<SCEVExpander>(evolution);
    Instruction *entry = loop.getLoopPreheader()->getTerminator();
    Type *word = Type::getInt64Ty(block.getContext());
    SmallVector<std::pair<Instruction *, const SCEV *>> results;
    for (Instruction &each : block)
      if (counter(&each) && is_used_later(each))
        results.emplace_back(&each, counter(&each)->evaluateAtIteration(repeats, evolution));
    const SCEV *trips = evolution.getMulExpr(
        evolution.getAddExpr(evolution.getNoopOrZeroExtend(repeats, word), evolution.getOne(word)),
        evolution.getConstant(word, copies));
    auto is_safe = [&](const SCEV *value) { return expander.isSafeToExpandAt(value, entry); };
    if (!is_safe(trips) || !all_of(make_second_range(results), is_safe) ||
        !all_of(make_second_range(steps), is_safe) ||
        !all_of(steps, [&](auto &step) { return is_safe(counter(step.first)->getStart()); }))
      return;
    auto expand = [&](const SCEV *value) {
      return expander.expandCodeFor(value, value->getType(), entry);
    };

    IRBuilder<> builder(&block, block.getFirstNonPHIIt());
    PHINode *turn = builder.CreatePHI(word, 2);
    Value *limit = expand(trips);
    DenseMap<Value *, Value *> rolled;
    for (auto [value, step] : steps) {
      Value *start = expand(counter(value)->getStart()), *stride = expand(step);
      Value *moved = builder.CreateMul(builder.CreateSExtOrTrunc(turn, step->getType()), stride);
      rolled[value] = start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, moved)
                                                      : builder.CreateAdd(start, moved);
    }
    for (auto [value, last] : results)
      value->replaceUsesOutsideBlock(expand(last), &block);
    evolution.forgetLoop(&loop);
    for (Instruction *first : ArrayRef(work).take_front(length))
      for (Use &operand : first->operands())
        if (Value *value = rolled.lookup(operand))
          operand = value;
    for (unsigned i = work.size(); i-- > length;)
      merge(*work[i % length], *work[i]);

    builder.SetInsertPoint(&branch);
    Value *next = builder.CreateNUWAdd(turn, ConstantInt::get(word, 1));
    turn->addIncoming(ConstantInt::get(word, 0), entry->getParent());
    turn->addIncoming(next, &block);
    branch.setCondition(builder.CreateICmp(
        branch.getSuccessor(0) == &block ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, next, limit));
    if (auto trips = getLoopEstimatedTripCount(&loop))
      setLoopEstimatedTripCount(&loop, *trips * copies, 1);
    for (Instruction &each : block)
      each.dropDbgRecords();
  }

private:
  Loop &loop;
  ScalarEvolution &evolution;
  BasicBlock &block;
  BranchInst &branch;
  const SCEV *repeats;
  SmallVector<Instruction *> work;
  DenseMap<const Value *, unsigned> places; /* in `work` */
  unsigned copies = 0, length = 0;
  MapVector<Value *, const SCEV *> steps; /* of each counter that the first copy uses, per copy */

  const SCEVAddRecExpr *counter(Value *value) const {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || instruction->getParent() != &block || instruction->mayHaveSideEffects() ||
        !evolution.isSCEVable(value->getType()) || value->getType()->getScalarSizeInBits() > 64)
      return nullptr;
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(value));
    return recurrence && recurrence->getLoop() == &loop && recurrence->isAffine() ? recurrence
                                                                                  : nullptr;
  }

  Value *next_of(Value *phi) const { return cast<PHINode>(phi)->getIncomingValueForBlock(&block); }

  bool is_used_later(const Instruction &value) const {
    return any_of(value.users(),
                  [&](const User *user) { return cast<Instruction>(user)->getParent() != &block; });
  }

  bool is_last(const Value *value) const {
    return places.contains(value) && places.lookup(value) / length == copies - 1;
  }

  bool is_later_count(Value *first, Value *later, unsigned copy) {
    const SCEV *distance = evolution.getMinusSCEV(counter(later), counter(first));
    if (isa<SCEVCouldNotCompute>(distance) || !evolution.isLoopInvariant(distance, &loop))
      return false;
    const SCEV *step = copy == 1 && !steps.contains(first) ? distance : steps.lookup(first);
    auto times = [&](unsigned count) {
      return evolution.getMulExpr(
          step,
          evolution.getTruncateOrNoop(evolution.getConstant(APInt(64, count)), step->getType()));
    };
    if (!step || times(copy) != distance ||
        times(copies) != counter(first)->getStepRecurrence(evolution))
      return false;
    steps[first] = step;
    return true;
  }

  /* Whether `later` is to its copy what `first` is to the first. */
  bool corresponds(Value *first, Value *later, unsigned copy) {
    if (loop.isLoopInvariant(first))
      return first == later;
    if (counter(first))
      return counter(later) && is_later_count(first, later, copy);
    if (!places.contains(later))
      return false;
    if (isa<PHINode>(first))
      return is_last(next_of(first)) &&
             places.lookup(later) == places.lookup(next_of(first)) - (copies - copy) * length;
    return places.contains(first) && places.lookup(later) == places.lookup(first) + copy * length;
  }

  bool is_copy(Instruction &first, Instruction &later, unsigned copy) {
    if (!first.isSameOperationAs(&later, Instruction::CompareIgnoringAlignment) ||
        isa<AllocaInst>(first) || (isa<CallBase>(first) && !isa<IntrinsicInst>(first)))
      return false;
    auto operands_match = [&](bool swapped) {
      return all_of(seq(first.getNumOperands()), [&](unsigned i) {
        return corresponds(first.getOperand(i), later.getOperand(swapped && i < 2 ? 1 - i : i),
                           copy);
      });
    };
    return operands_match(false) || (first.isCommutative() && operands_match(true));
  }

  /* The first copy keeps only the promises that all of them make. */
  static void merge(Instruction &first, Instruction &later) {
    first.andIRFlags(&later);
    combineMetadataForCSE(&first, &later, /*DoesKMove=*/true);
    /* A pragma says that iterations are independent, but not that the copies in one are. */
    first.setMetadata(LLVMContext::MD_access_group, nullptr);
    if (auto *load = dyn_cast<LoadInst>(&first))
      load->setAlignment(std::min(load->getAlign(), getLoadStoreAlignment(&later)));
    if (auto *store = dyn_cast<StoreInst>(&first))
      store->setAlignment(std::min(store->getAlign(), getLoadStoreAlignment(&later)));
    later.replaceAllUsesWith(&first);
    later.eraseFromParent();
  }
};

} // namespace

void fs_llvm_reroll(fs_llvm *llvm, LLVMValueRef function_handle) {
  Function &function = *unwrap<Function>(function_handle);
  SmallVector<BasicBlock *> marked;
  for (BasicBlock &block : function)
    if (fs_llvm_loop_has(wrap(block.getTerminator()), FS_LLVM_REROLL)) {
      fs_llvm_loop_drop(wrap(block.getTerminator()), FS_LLVM_REROLL);
      marked.push_back(&block);
    }
  for (BasicBlock *block : marked) {
    fs_llvm_forget(llvm, function_handle);
    LoopInfo &loops = llvm->get<LoopAnalysis>(function);
    Loop *loop = loops.getLoopFor(block);
    auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!loop || loop->getNumBlocks() > 1 || !branch || !loop->getExitBlock() ||
        !(loop->getLoopPreheader() ||
          InsertPreheaderForLoop(loop, &llvm->get<DominatorTreeAnalysis>(function), &loops, nullptr,
                                 /*PreserveLCSSA=*/false)))
      continue;
    Reroller reroller(*loop, llvm->get<ScalarEvolutionAnalysis>(function));
    if (reroller.matches(8) || reroller.matches(4) || reroller.matches(2))
      reroller.rewrite();
  }
  if (!marked.empty())
    fs_llvm_forget(llvm, function_handle);
}
