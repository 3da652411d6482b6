#include "lto/bridge/context.h"
#include "lto/bridge/edit.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;

namespace {

constexpr size_t most_accesses = 128; /* in a loop, since each store is compared with all */

/* A variable in memory that a loop stores to, but not on every path. */
struct Variable {
  StoreInst *store;
  SmallVector<Instruction *> accesses;
  SmallVector<BasicBlock *> exits;
  Instruction *entry; /* the branch into the loop */
  bool is_read, is_extreme;
};

/* The loads and stores of an innermost loop. Empty if anything else there may see memory, or may
 * leave the loop by another way than its exits. */
SmallVector<Instruction *> plain_accesses(const Loop &loop) {
  SmallVector<Instruction *> accesses;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &each : *block) {
      if (isa<LoadInst, StoreInst>(each) && !each.isAtomic() && !each.isVolatile())
        accesses.push_back(&each);
      else if (each.mayReadOrWriteMemory() || each.mayHaveSideEffects() || isa<InvokeInst>(each))
        return {};
    }
  return accesses.size() <= most_accesses ? accesses : SmallVector<Instruction *>();
}

/* Whether it is the only store, that of `if (x > most) most = x` or `if (x < least) least = x` on
 * integers. The variable has then changed if and only if the loop has stored to it. */
bool keeps_extreme(const StoreInst &store, ArrayRef<Instruction *> accesses) {
  const BasicBlock *before = store.getParent()->getSinglePredecessor();
  const auto *branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
  const auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  return test && count_if(accesses, IsaPred<StoreInst>) == 1 &&
         CmpInst::isStrictPredicate(branch->getSuccessor(0) == store.getParent()
                                        ? test->getPredicate()
                                        : test->getInversePredicate()) &&
         store.getValueOperand()->getType()->isIntegerTy() &&
         is_contained(test->operands(), store.getValueOperand()) &&
         any_of(accesses, [&](Value *access) {
           return access != store.getValueOperand() && is_contained(test->operands(), access);
         });
}

std::optional<Variable> variable_of(StoreInst *store, ArrayRef<Instruction *> accesses,
                                    const Loop &loop, AAResults &aliases,
                                    const DominatorTree &dominators) {
  Value *address = store->getPointerOperand();
  Type *type = getLoadStoreType(store);
  bool hoisted = false;
  if (!loop.makeLoopInvariant(address, hoisted))
    return {};
  SmallVector<BasicBlock *> ends;
  loop.getExitingBlocks(ends);
  loop.getLoopLatches(ends);
  Variable variable{store, {}, {}, loop.getLoopPreheader()->getTerminator(), false, false};
  bool readable =
      isa<GlobalVariable>(getUnderlyingObject(address)) &&
      isDereferenceableAndAlignedPointer(address, type, store->getAlign(), store->getDataLayout());
  for (Instruction *access : accesses) {
    MemoryLocation place = MemoryLocation::get(access);
    if (!aliases.isMustAlias(address, place.Ptr)) {
      if (aliases.isNoAlias(MemoryLocation::get(store), place))
        continue;
      return {};
    }
    bool always = all_of(ends, [&](const BasicBlock *end) {
      return dominators.dominates(access->getParent(), end);
    });
    /* LLVM itself sinks a store that is made on every path. */
    if (getLoadStoreType(access) != type || getLoadStoreAlignment(access) != store->getAlign() ||
        access->getAAMetadata() != store->getAAMetadata() || (always && isa<StoreInst>(access)))
      return {};
    readable |= always;
    variable.is_read |= isa<LoadInst>(access);
    variable.accesses.push_back(access);
  }
  variable.is_extreme = keeps_extreme(*store, variable.accesses);
  loop.getUniqueExitBlocks(variable.exits);
  return readable || !variable.is_read ? std::optional(variable) : std::nullopt;
}

/* The loop works on stack slots, which LLVM then puts in registers. A flag would keep the
 * vectorizer from seeing a maximum, so there the exits test whether the value has changed. */
void sink(const Variable &variable) {
  Value *address = variable.store->getPointerOperand(), *first = nullptr;
  Type *type = getLoadStoreType(variable.store);
  AAMDNodes tags = variable.store->getAAMetadata();
  Align alignment = variable.store->getAlign();
  IRBuilder<> builder(&variable.store->getFunction()->front().front());
  AllocaInst *slot = builder.CreateAlloca(type),
             *stored = builder.CreateAlloca(builder.getInt1Ty());
  slot->setAlignment(alignment);
  builder.SetInsertPoint(variable.entry);
  builder.CreateStore(builder.getFalse(), stored);
  if (variable.is_read) {
    LoadInst *load = builder.CreateAlignedLoad(type, address, alignment);
    load->setAAMetadata(tags);
    first = variable.is_extreme ? builder.CreateFreeze(load) : load;
    builder.CreateAlignedStore(first, slot, alignment);
  }
  for (Instruction *access : variable.accesses) {
    access->setOperand(isa<StoreInst>(access), slot);
    if (!isa<StoreInst>(access))
      continue;
    IRBuilder<>(access).CreateStore(builder.getTrue(), stored);
    if (variable.is_extreme) /* LLVM keeps a branch that its weights show to be predictable */
      access->getParent()->getSinglePredecessor()->getTerminator()->setMetadata(
          LLVMContext::MD_prof, nullptr);
  }
  for (BasicBlock *block : variable.exits) {
    Instruction *exit = &*block->getFirstInsertionPt();
    builder.SetInsertPoint(exit);
    Value *last = builder.CreateAlignedLoad(type, slot, alignment);
    Value *changed = variable.is_extreme ? builder.CreateICmpNE(last, first)
                                         : builder.CreateLoad(builder.getInt1Ty(), stored);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(changed, exit, false));
    builder.CreateAlignedStore(last, address, alignment)->setAAMetadata(tags);
  }
}

} // namespace

void fs_llvm_sink_stores(fs_llvm *llvm, LLVMValueRef function_handle) {
  Function &function = *unwrap<Function>(function_handle);
  fs_llvm_forget(llvm, function_handle);
  auto &dominators = llvm->get<DominatorTreeAnalysis>(function);
  auto &loops = llvm->get<LoopAnalysis>(function);
  auto &aliases = llvm->get<AAManager>(function);
  for (Loop *nest : to_vector(loops))
    simplifyLoop(nest, &dominators, &loops, nullptr, nullptr, nullptr, false);
  SmallVector<Variable, 0> variables;
  SmallPtrSet<Instruction *, 16> taken;
  for (const Loop *loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm())
      continue;
    SmallVector<Instruction *> accesses = plain_accesses(*loop);
    for (Instruction *access : accesses)
      if (auto *store = dyn_cast<StoreInst>(access); store && !taken.contains(store))
        if (auto variable = variable_of(store, accesses, *loop, aliases, dominators)) {
          taken.insert(variable->accesses.begin(), variable->accesses.end());
          variables.push_back(*variable);
        }
  }
  fs_llvm_forget(llvm, function_handle);
  for (const Variable &variable : variables)
    sink(variable);
}
