#include "lto/bridge/edit.h"

#include "lto/bridge/context.h"
#include "lto/bridge/version.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

void fs_llvm_agree_with_callee(LLVMValueRef call_handle) {
  auto *call = unwrap<CallBase>(call_handle);
  call->setCallingConv(call->getCalledFunction()->getCallingConv());
  call->setAttributes(
      call->getCalledFunction()->getAttributes().removeFnAttributes(call->getContext()));
}

LLVMBasicBlockRef fs_llvm_split_block(LLVMValueRef instruction) {
  BasicBlock *before = unwrap<Instruction>(instruction)->getParent();
  BasicBlock *after = before->splitBasicBlock(unwrap<Instruction>(instruction));
  before->getTerminator()->eraseFromParent();
  return wrap(after);
}

LLVMBasicBlockRef fs_llvm_split_edge(fs_llvm_exit edge) {
  auto *terminator = unwrap<Instruction>(edge.terminator);
  BasicBlock *target = terminator->getSuccessor(edge.successor);
  BasicBlock *middle = BasicBlock::Create(target->getContext(), "", target->getParent(), target);
  IRBuilder<>(middle).CreateBr(target)->setDebugLoc(terminator->getDebugLoc());
  terminator->setSuccessor(edge.successor, middle);
  for (PHINode &phi : target->phis())
    phi.setIncomingBlock(phi.getBasicBlockIndex(terminator->getParent()), middle);
  return wrap(middle);
}

void fs_llvm_merge(LLVMValueRef value, LLVMValueRef *others, unsigned count) {
  auto *original = unwrap<Instruction>(value);
  SSAUpdater updater;
  updater.Initialize(original->getType(), original->getName());
  updater.AddAvailableValue(original->getParent(), original);
  for (LLVMValueRef other : ArrayRef(others, count))
    updater.AddAvailableValue(unwrap<Instruction>(other)->getParent(), unwrap(other));
  for (Use *use : to_vector(make_pointer_range(original->uses()))) {
    const auto *user = cast<Instruction>(use->getUser());
    if (isa<PHINode>(user) || user->getParent() != original->getParent())
      updater.RewriteUse(*use);
  }
  updater.UpdateDebugValues(original);
}

static SmallVector<BasicBlock *> copy_reachable(ArrayRef<BasicBlock *> starts,
                                                ValueToValueMapTy &map,
                                                function_ref<bool(BasicBlock *)> follows = {}) {
  SmallSetVector<BasicBlock *, 16> blocks(starts.begin(), starts.end());
  SmallVector<BasicBlock *> copies;
  for (size_t i = 0; i < blocks.size(); i++) {
    BasicBlock *block = blocks[i];
    for (BasicBlock *next : successors(block))
      if (!follows || follows(next))
        blocks.insert(next);
    copies.push_back(CloneBasicBlock(block, map, "", block->getParent()));
    map[block] = copies.back();
  }
  for (BasicBlock *copy : copies)
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf([&](unsigned i) { return !blocks.count(phi.getIncomingBlock(i)); },
                                false);
  remapInstructionsInBlocks(copies, map);
  /* Each declaration of an alias scope begins a new one, which its copy must not share. */
  SmallVector<MDNode *> scopes;
  identifyNoAliasScopesToClone(copies, scopes);
  cloneAndAdaptNoAliasScopes(scopes, copies, starts.front()->getContext(), "fork");
  return SmallVector<BasicBlock *>(blocks.begin(), blocks.end());
}

void fs_llvm_fork(LLVMValueRef *values, LLVMValueRef *constants, unsigned count) {
  SmallVector<BasicBlock *> rests;
  for (LLVMValueRef value : ArrayRef(values, count))
    rests.push_back(unwrap<Instruction>(value)->getParent()->splitBasicBlock(
        unwrap<Instruction>(value)->getNextNode()));
  ValueToValueMapTy map;
  SmallVector<std::pair<Value *, Instruction *>> pairs;
  SmallPtrSet<BasicBlock *, 16> copies;
  for (BasicBlock *block : copy_reachable(rests, map)) {
    copies.insert(cast<BasicBlock>(map[block]));
    for (Instruction &instruction : *block)
      pairs.emplace_back(map[&instruction], &instruction);
  }
  for (unsigned i = 0; i < count; i++) {
    auto *value = unwrap<Instruction>(values[i]);
    auto *given = new FreezeInst(unwrap(constants[i]), "", rests[i]->begin());
    value->replaceUsesWithIf(given, [&](Use &use) {
      return !copies.count(cast<Instruction>(use.getUser())->getParent());
    });
    Instruction *jump = value->getParent()->getTerminator();
    IRBuilder<> builder(jump);
    builder.CreateCondBr(builder.CreateICmpEQ(builder.CreateFreeze(value), unwrap(constants[i])),
                         rests[i], cast<BasicBlock>(map[rests[i]]),
                         MDBuilder(value->getContext()).createLikelyBranchWeights());
    jump->eraseFromParent();
  }
  for (auto [copy, original] : pairs)
    if (LLVMValueRef other = wrap(original); !copy->use_empty())
      fs_llvm_merge(wrap(copy), &other, 1);
}

/* Gives each use of either whichever was computed last. */
static void merge_versions(Instruction &original, Instruction &copy) {
  SSAUpdater updater;
  updater.Initialize(original.getType(), original.getName());
  SmallVector<Use *> uses;
  for (Instruction *version : {&original, &copy}) {
    updater.AddAvailableValue(version->getParent(), version);
    for (Use &use : version->uses())
      if (isa<PHINode>(use.getUser()) ||
          cast<Instruction>(use.getUser())->getParent() != version->getParent())
        uses.push_back(&use);
  }
  for (Use *use : uses)
    updater.RewriteUse(*use);
}

/* Moves a test at the top of a loop to its bottom. The stores of an iteration then come before
 * every exit, which LLVM needs to sink them out of the loop. */
static void rotate(BasicBlock *header) {
  Function &function = *header->getParent();
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  TargetTransformInfo costs(function.getDataLayout());
  Loop *loop = loops.getLoopFor(header);
  if (!loop || loop->getHeader() != header || !loop->isInnermost())
    return;
  simplifyLoop(loop, &dominators, &loops, nullptr, &assumptions, nullptr, false);
  formLCSSARecursively(*loop->getOutermostLoop(), dominators, &loops, nullptr);
  /* The vectorizer would take the trip count from the weights of the new latch. */
  if (std::optional<unsigned> trips = getLoopEstimatedTripCount(loop))
    addStringMetadataToLoop(loop, "llvm.loop.estimated_trip_count", *trips);
  LoopRotation(loop, &loops, &costs, &assumptions, &dominators, nullptr, nullptr,
               SimplifyQuery(function.getDataLayout()), true, UINT_MAX, true);
}

void fs_llvm_reweigh_remainders(fs_llvm *llvm, LLVMValueRef function) {
  for (const Loop *loop :
       llvm->get<LoopAnalysis>(*unwrap<Function>(function)).getLoopsInPreorder()) {
    SmallVector<BasicBlock *> exiting;
    loop->getExitingBlocks(exiting);
    if (exiting.size() < 2 || !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
      continue;
    for (BasicBlock *block : exiting) {
      SmallVector<uint32_t> weights;
      for (BasicBlock *next : successors(block))
        weights.push_back(loop->contains(next) ? 3 : !loop->isLoopLatch(block));
      block->getTerminator()->setMetadata(
          LLVMContext::MD_prof, MDBuilder(block->getContext()).createBranchWeights(weights));
    }
  }
  fs_llvm_forget(llvm, function);
}

void fs_llvm_lift_paths(LLVMBasicBlockRef header_handle, LLVMBasicBlockRef *start_handles,
                        unsigned count) {
  BasicBlock *header = unwrap(header_handle);
  DominatorTree dominators(*header->getParent());
  LoopInfo loops(dominators);
  const Loop *loop = loops.getLoopFor(header);
  if (!loop || loop->getHeader() != header)
    return;
  SmallSetVector<BasicBlock *, 4> entering;
  for (BasicBlock *before : predecessors(header))
    if (!loop->contains(before))
      entering.insert(before);
  /* Each start's phis and landing pad stay, in a block in front of it. */
  SmallVector<BasicBlock *> fronts, starts;
  SmallSetVector<BasicBlock *, 4> innermost;
  for (LLVMBasicBlockRef start : ArrayRef(start_handles, count)) {
    fronts.push_back(unwrap(start));
    starts.push_back(fronts.back()->splitBasicBlock(fronts.back()->getFirstInsertionPt()));
    innermost.insert(loops.getLoopFor(fronts.back())->getHeader());
  }
  auto follows = [&](BasicBlock *block) {
    return block != header && (loop->contains(block) || is_contained(starts, block));
  };
  ValueToValueMapTy map;
  SmallVector<BasicBlock *> blocks = copy_reachable(starts, map, follows);
  SmallVector<std::pair<Instruction *, LLVMValueRef>> pairs;
  for (BasicBlock *block : blocks) {
    auto *copy = cast<BasicBlock>(map[block]);
    for (Instruction &instruction : *block)
      pairs.emplace_back(&instruction, wrap(map.lookup(&instruction)));
    /* An inner loop's copy is cold, and not worth unrolling or vectorizing. */
    bool latch = copy->getTerminator()->hasMetadata(LLVMContext::MD_loop);
    copy->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
    if (latch && !is_contained(successors(block), header))
      fs_llvm_loop_add(wrap(copy->getTerminator()), "llvm.loop.disable_nonforced");
    for (BasicBlock *next : successors(block)) {
      if (next == header)
        entering.insert(copy);
      if (!follows(next))
        for (PHINode &phi : next->phis())
          phi.addIncoming(phi.getIncomingValueForBlock(block), copy);
    }
  }
  for (auto [front, start] : zip(fronts, starts))
    front->getTerminator()->setSuccessor(0, cast<BasicBlock>(map[start]));
  for (auto [original, copy] : pairs)
    if (!original->getType()->isVoidTy())
      merge_versions(*original, *unwrap<Instruction>(copy));
  SplitBlockPredecessors(header, entering.getArrayRef(), "");
  for_each(innermost, rotate);
}

LLVMValueRef fs_llvm_version_call(LLVMValueRef call, LLVMValueRef target) {
  return wrap(&versionCallSite(*unwrap<CallBase>(call), unwrap(target), nullptr));
}

void fs_llvm_separate(LLVMValueRef *some, unsigned count, LLVMValueRef *others,
                      unsigned other_count) {
  LLVMContext &context = unwrap(some[0])->getContext();
  MDBuilder builder(context);
  MDNode *scope = MDNode::get(
      context, builder.createAnonymousAliasScope(builder.createAnonymousAliasScopeDomain()));
  auto mark = [&](ArrayRef<LLVMValueRef> accesses, unsigned kind) {
    for (LLVMValueRef handle : accesses) {
      auto *access = unwrap<Instruction>(handle);
      access->setMetadata(kind, MDNode::concatenate(access->getMetadata(kind), scope));
    }
  };
  mark({some, count}, LLVMContext::MD_alias_scope);
  mark({others, other_count}, LLVMContext::MD_noalias);
}

void fs_llvm_drop_lifetime(LLVMValueRef alloca) {
  for (User *user : make_early_inc_range(unwrap(alloca)->users()))
    if (cast<Instruction>(user)->isLifetimeStartOrEnd())
      cast<Instruction>(user)->eraseFromParent();
}

void fs_llvm_drop_unreachable(LLVMValueRef function_handle) {
  Function &function = *unwrap<Function>(function_handle);
  for (BasicBlock &block : function) {
    SmallPtrSet<BasicBlock *, 8> predecessors(pred_begin(&block), pred_end(&block));
    for (PHINode &phi : block.phis())
      phi.removeIncomingValueIf(
          [&](unsigned i) { return !predecessors.count(phi.getIncomingBlock(i)); }, false);
  }
  EliminateUnreachableBlocks(function, nullptr, /*KeepOneInputPHIs=*/true);
}

bool fs_llvm_is_unused(LLVMValueRef global) {
  unwrap<GlobalValue>(global)->removeDeadConstantUsers();
  return unwrap(global)->use_empty();
}

void fs_llvm_drop_body(LLVMValueRef function) {
  unwrap<Function>(function)->dropAllReferences();
}

bool fs_llvm_can_hold(fs_llvm *llvm, LLVMValueRef caller_handle, LLVMValueRef callee_handle) {
  const Function &caller = *unwrap<Function>(caller_handle),
                 &callee = *unwrap<Function>(callee_handle);
  return AttributeFuncs::areInlineCompatible(caller, callee) &&
         llvm->get<TargetIRAnalysis>(callee).areInlineCompatible(&caller, &callee);
}

bool fs_llvm_inline(fs_llvm *llvm, LLVMValueRef call_handle, bool folding) {
  auto &call = *unwrap<CallBase>(call_handle);
  /* The inliner holds on to the callee's analyses while it asks about any number of others. */
  SaveAndRestore keep_all(llvm->most_analysed, UINT_MAX);
  auto assumptions = [&](Function &function) -> AssumptionCache & {
    return llvm->get<AssumptionAnalysis>(function);
  };
  auto library = [&](Function &function) -> const TargetLibraryInfo & {
    return llvm->get<TargetLibraryAnalysis>(function);
  };
  if (!getInlineCost(call, getInlineParams(3, 0),
                     llvm->get<TargetIRAnalysis>(*call.getCalledFunction()), assumptions, library))
    return false;
  for (Use &argument : call.args())
    if (!folding && isa<Constant>(argument))
      argument = new FreezeInst(argument, "", call.getIterator());
  InlineFunctionInfo info;
  info.UpdateProfile = false; /* the callee's counts steer its own code generation */
  return InlineFunction(call, info, /*MergeAttributes=*/true).isSuccess();
}

bool fs_llvm_inline_all(LLVMValueRef caller, LLVMValueRef callee) {
  SmallVector<CallBase *> calls;
  for (Instruction &each : instructions(unwrap<Function>(caller)))
    if (auto *call = dyn_cast<CallBase>(&each); call && call->getCalledOperand() == unwrap(callee))
      calls.push_back(call);
  auto *copy = unwrap<Function>(fs_llvm_draft(callee, nullptr, 0));
  for (Instruction &each : instructions(copy))
    each.setMetadata(LLVMContext::MD_tbaa, nullptr);
  bool inlined = all_of(calls, [&](CallBase *call) {
    InlineFunctionInfo info;
    info.UpdateProfile = false;
    call->setCalledOperand(copy);
    bool done = InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess();
    if (!done)
      call->setCalledOperand(unwrap(callee));
    return done;
  });
  copy->eraseFromParent();
  return inlined;
}

bool fs_llvm_peel(fs_llvm *llvm, LLVMBasicBlockRef header, unsigned trips) {
  Function &function = *unwrap(header)->getParent();
  fs_llvm_forget(llvm, wrap(&function));
  auto &evolution = llvm->get<ScalarEvolutionAnalysis>(function);
  auto &dominators = llvm->get<DominatorTreeAnalysis>(function);
  auto &assumptions = llvm->get<AssumptionAnalysis>(function);
  auto &loops = llvm->get<LoopAnalysis>(function);
  Loop *loop = loops.getLoopFor(unwrap(header));
  bool may = loop && loop->getHeader() == unwrap(header);
  if (may) {
    Loop *nest = loop->getOutermostLoop();
    simplifyLoop(nest, &dominators, &loops, &evolution, &assumptions, nullptr, false);
    formLCSSARecursively(*nest->getOutermostLoop(), dominators, &loops, &evolution);
    may = loop->isSafeToClone() && canPeel(loop);
  }
  ValueToValueMapTy map;
  if (may)
    funcspec::peel_first(peelLoop, loop, trips, &loops, &evolution, dominators, &assumptions, true,
                         map);
  fs_llvm_forget(llvm, wrap(&function));
  return may;
}

static bool is_property(const Metadata *operand, StringRef property) {
  const auto *node = dyn_cast_or_null<MDNode>(operand);
  const auto *name =
      node && node->getNumOperands() ? dyn_cast_or_null<MDString>(node->getOperand(0)) : nullptr;
  return name && name->getString() == property;
}

bool fs_llvm_loop_has(LLVMValueRef latch_branch, const char *property) {
  const MDNode *loop = unwrap<Instruction>(latch_branch)->getMetadata(LLVMContext::MD_loop);
  return loop && any_of(loop->operands(),
                        [&](const Metadata *each) { return is_property(each, property); });
}

unsigned fs_llvm_loop_property_count(LLVMValueRef latch_branch) {
  const MDNode *loop = unwrap<Instruction>(latch_branch)->getMetadata(LLVMContext::MD_loop);
  auto is_location = [](const Metadata *each) { return isa_and_nonnull<DILocation>(each); };
  return loop ? loop->getNumOperands() - 1 - count_if(loop->operands(), is_location) : 0;
}

static void set_property(LLVMValueRef latch_branch, const char *property, bool present) {
  auto *branch = unwrap<Instruction>(latch_branch);
  LLVMContext &context = branch->getContext();
  if (fs_llvm_loop_has(latch_branch, property) == present)
    return;
  SmallVector<Metadata *> properties{nullptr};
  if (const MDNode *old = branch->getMetadata(LLVMContext::MD_loop))
    copy_if(drop_begin(old->operands()), std::back_inserter(properties),
            [&](const Metadata *each) { return !is_property(each, property); });
  if (present)
    properties.push_back(MDNode::get(context, MDString::get(context, property)));
  MDNode *loop = MDNode::getDistinct(context, properties);
  loop->replaceOperandWith(0, loop);
  branch->setMetadata(LLVMContext::MD_loop, loop);
}

void fs_llvm_loop_add(LLVMValueRef latch_branch, const char *property) {
  set_property(latch_branch, property, true);
}

void fs_llvm_loop_drop(LLVMValueRef latch_branch, const char *property) {
  set_property(latch_branch, property, false);
}
