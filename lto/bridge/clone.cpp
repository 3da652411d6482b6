/* Copying functions and parts of them, and the edits to control flow that a guard needs. */
#include "lto/bridge/context.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

/* Nothing takes a clone's address, so it needs none of the original's identity. */
static void make_local(Function &clone) {
  clone.setLinkage(GlobalValue::InternalLinkage);
  clone.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  clone.setComdat(nullptr);
  clone.removeFnAttr(Attribute::Memory); /* what was an argument's memory may now be a global's */
  for (unsigned kind :
       {LLVMContext::MD_type, LLVMContext::MD_kcfi_type, LLVMContext::MD_func_sanitize})
    clone.eraseMetadata(kind);
}

LLVMValueRef fs_llvm_clone(LLVMValueRef function) {
  ValueToValueMapTy map;
  Function *clone = CloneFunction(unwrap<Function>(function), map);
  make_local(*clone);
  return wrap(clone);
}

static FunctionType *outlined_type(const Function &host, const fs_llvm_region &region) {
  SmallVector<Type *> parameters, results{Type::getInt32Ty(host.getContext())};
  for (const fs_llvm_input &input : ArrayRef(region.inputs, region.input_count))
    if (input.how == fs_llvm_input::FS_LLVM_PASS)
      parameters.push_back(unwrap(input.value)->getType());
  for (LLVMValueRef output : ArrayRef(region.outputs, region.output_count))
    results.push_back(unwrap(output)->getType());
  Type *result =
      region.exit_count ? StructType::get(host.getContext(), results) : host.getReturnType();
  return FunctionType::get(result, parameters, false);
}

/* Keeps the host's attributes that are as true of a part of it, with other parameters. */
static void inherit_attributes(Function &part, const Function &host, bool returns_for_host) {
  AttributeMask untrue;
  for (Attribute::AttrKind kind : {Attribute::AllocSize, Attribute::AllocKind, Attribute::NoReturn,
                                   Attribute::Speculatable, Attribute::AlwaysInline})
    untrue.addAttribute(kind);
  untrue.addAttribute("alloc-family").addAttribute("alloc-variant-zeroed");
  AttributeList attributes = host.getAttributes();
  part.setAttributes(
      AttributeList::get(host.getContext(), attributes.getFnAttrs(),
                         returns_for_host ? attributes.getRetAttrs() : AttributeSet(), {}));
  part.removeFnAttrs(untrue);
}

static void return_at_exits(Function &part, const fs_llvm_region &region, ValueToValueMapTy &map) {
  SmallVector<BasicBlock *> landings;
  for (fs_llvm_exit exit : ArrayRef(region.exits, region.exit_count)) {
    auto *terminator = cast<Instruction>(map[unwrap(exit.terminator)]);
    landings.push_back(BasicBlock::Create(part.getContext(), "", &part));
    IRBuilder<>(landings.back()).CreateUnreachable()->setDebugLoc(terminator->getDebugLoc());
    terminator->setSuccessor(exit.successor, landings.back());
  }
  DominatorTree dominators(part);
  for (auto [number, landing] : enumerate(landings)) {
    Instruction *end = landing->getTerminator();
    IRBuilder<> builder(end);
    Value *result = builder.CreateInsertValue(PoisonValue::get(part.getReturnType()),
                                              builder.getInt32(number), 0);
    for (unsigned i = 0; i < region.output_count; i++)
      if (Value *output = map[unwrap(region.outputs[i])]; dominators.dominates(output, end))
        result = builder.CreateInsertValue(result, output, i + 1);
    builder.CreateRet(result);
    end->eraseFromParent();
  }
}

/* The variables of the host's entry block, its parameters among them, stay visible to a debugger
 * in a part that starts there. */
static void move_variables(BasicBlock &from, BasicBlock &to) {
  for (Instruction &instruction : from)
    for (DbgRecord &record : make_early_inc_range(instruction.getDbgRecordRange())) {
      record.removeFromParent();
      to.insertDbgRecordBefore(&record, to.getTerminator()->getIterator());
    }
}

LLVMValueRef fs_llvm_outline(fs_llvm_region region) {
  Function &host = *unwrap<Instruction>(region.start)->getFunction();
  Function *part = Function::Create(outlined_type(host, region), GlobalValue::ExternalLinkage,
                                    host.getAddressSpace(), host.getName(), host.getParent());
  /* Until the inputs are in place, the host's arguments have stand-ins. */
  ValueToValueMapTy map;
  SmallVector<Instruction *> stand_ins;
  for (Argument &argument : host.args()) {
    stand_ins.push_back(new FreezeInst(PoisonValue::get(argument.getType())));
    map[&argument] = stand_ins.back();
  }
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(part, &host, map, CloneFunctionChangeType::LocalChangesOnly, returns);
  make_local(*part);
  inherit_attributes(*part, host, !region.exit_count);
  if (auto count = host.getEntryCount())
    part->setEntryCount(uint64_t(double(count->getCount()) * region.entries));

  auto *start = cast<Instruction>(map[unwrap(region.start)]);
  BasicBlock *before = start->getParent(), *first = before->splitBasicBlock(start);
  bool starts_at_entry = before->isEntryBlock();
  for (Instruction *stand_in : stand_ins)
    stand_in->insertInto(before, before->getTerminator()->getIterator());
  BasicBlock *entry = BasicBlock::Create(host.getContext(), "", part, &part->front());
  Instruction *enter = IRBuilder<>(entry).CreateBr(first);
  if (starts_at_entry)
    move_variables(*before, *entry);

  Argument *parameter = part->arg_begin();
  for (fs_llvm_input &input : MutableArrayRef(region.inputs, region.input_count)) {
    auto *copy = cast<Instruction>(map[unwrap(input.value)]);
    if (input.how == fs_llvm_input::FS_LLVM_REDO) {
      copy->moveBefore(*entry, enter->getIterator());
      input.inner = wrap(copy);
      continue;
    }
    if (isa<AllocaInst>(copy))
      fs_llvm_drop_lifetime(wrap(copy));
    if (input.how == fs_llvm_input::FS_LLVM_PASS) {
      input.inner = wrap(parameter++);
      copy->replaceAllUsesWith(unwrap(input.inner));
    } else {
      copy->replaceAllUsesWith(new FreezeInst(unwrap(input.inner), "", enter->getIterator()));
    }
  }
  return_at_exits(*part, region, map);
  fs_llvm_drop_unreachable(wrap(part));
  return wrap(part);
}

/* The code generator breaks ties by the order of a value's uses, which copying changes. */
static void copy_use_order(const Value &original, ValueToValueMapTy &map) {
  if (!original.hasNUsesOrMore(2))
    return;
  SmallDenseMap<const Use *, unsigned, 8> places;
  for (const Use &use : original.uses())
    if (const auto *user = dyn_cast_or_null<Instruction>(map.lookup(use.getUser())))
      places.try_emplace(&user->getOperandUse(use.getOperandNo()), places.size());
  map.lookup(&original)->sortUseList(
      [&](const Use &a, const Use &b) { return places.lookup(&a) < places.lookup(&b); });
}

Function *funcspec::copy_plainly(Function &function, Module &module, ValueToValueMapTy &map,
                                 ValueMaterializer *globals) {
  Function *copy = Function::Create(function.getFunctionType(), function.getLinkage(),
                                    function.getAddressSpace(), function.getName(), &module);
  copy->copyAttributesFrom(&function);
  copy->copyMetadata(&function, 0);
  for (Argument &argument : function.args())
    map[&argument] = copy->getArg(argument.getArgNo());
  for (BasicBlock &block : function)
    map[&block] = CloneBasicBlock(&block, map, "", copy);
  if (globals)
    map[&function] = copy;
  RemapFunction(*copy, map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, nullptr, globals);
  for (const Argument &argument : function.args())
    copy_use_order(argument, map);
  for (const BasicBlock &block : function) {
    copy_use_order(block, map);
    for (const Instruction &instruction : block)
      copy_use_order(instruction, map);
  }
  return copy;
}

LLVMValueRef fs_llvm_draft(LLVMValueRef function_handle, LLVMValueRef *values, size_t count) {
  Function &function = *unwrap<Function>(function_handle);
  ValueToValueMapTy map;
  Function *draft = funcspec::copy_plainly(function, *function.getParent(), map, nullptr);
  for (LLVMValueRef &each : MutableArrayRef(values, count))
    each = wrap(map.lookup(unwrap(each)));
  return wrap(draft);
}

LLVMValueRef fs_llvm_move_body(LLVMValueRef function_handle, const char *suffix) {
  Function &function = *unwrap<Function>(function_handle);
  Function *body = Function::Create(function.getFunctionType(), function.getLinkage(),
                                    function.getAddressSpace(), function.getName() + suffix);
  function.getParent()->getFunctionList().insertAfter(function.getIterator(), body);
  body->copyAttributesFrom(&function);
  body->copyMetadata(&function, 0);
  make_local(*body);
  body->splice(body->end(), &function);
  for (Argument &argument : function.args())
    argument.replaceAllUsesWith(body->getArg(argument.getArgNo()));
  function.setSubprogram(nullptr);
  function.setPersonalityFn(nullptr);
  return wrap(body);
}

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
                                                ValueToValueMapTy &map) {
  SmallSetVector<BasicBlock *, 16> blocks(starts.begin(), starts.end());
  SmallVector<BasicBlock *> copies;
  for (size_t i = 0; i < blocks.size(); i++) {
    BasicBlock *block = blocks[i];
    blocks.insert(succ_begin(block), succ_end(block));
    copies.push_back(CloneBasicBlock(block, map, "", block->getParent()));
    map[block] = copies.back();
  }
  for (BasicBlock *copy : copies)
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf([&](unsigned i) { return !blocks.count(phi.getIncomingBlock(i)); },
                                false);
  remapInstructionsInBlocks(copies, map);
  return SmallVector<BasicBlock *>(blocks.begin(), blocks.end());
}

void fs_llvm_fork(LLVMValueRef *values, LLVMValueRef *constants, unsigned count) {
  SmallVector<BasicBlock *> rests;
  for (LLVMValueRef value : ArrayRef(values, count))
    rests.push_back(unwrap<Instruction>(value)->getParent()->splitBasicBlock(
        unwrap<Instruction>(value)->getNextNode()));
  ValueToValueMapTy map;
  SmallVector<std::pair<Value *, Instruction *>> twins;
  SmallPtrSet<BasicBlock *, 16> copies;
  for (BasicBlock *block : copy_reachable(rests, map)) {
    copies.insert(cast<BasicBlock>(map[block]));
    for (Instruction &instruction : *block)
      twins.emplace_back(map[&instruction], &instruction);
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
  for (auto [copy, original] : twins)
    if (LLVMValueRef other = wrap(original); !copy->use_empty())
      fs_llvm_merge(wrap(copy), &other, 1);
}

LLVMValueRef fs_llvm_version_call(LLVMValueRef call, LLVMValueRef target) {
  return wrap(&versionCallSite(*unwrap<CallBase>(call), unwrap(target), nullptr));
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

bool fs_llvm_inline(fs_llvm *llvm, LLVMValueRef call_handle) {
  auto &call = *unwrap<CallBase>(call_handle);
  auto assumptions = [&](Function &function) -> AssumptionCache & {
    return llvm->get<AssumptionAnalysis>(function);
  };
  auto library = [&](Function &function) -> const TargetLibraryInfo & {
    return llvm->get<TargetLibraryAnalysis>(function);
  };
  if (!getInlineCost(call, getInlineParams(3, 0),
                     llvm->get<TargetIRAnalysis>(*call.getCalledFunction()), assumptions, library))
    return false;
  InlineFunctionInfo info;
  info.UpdateProfile = false; /* the callee's counts steer its own code generation */
  return InlineFunction(call, info, /*MergeAttributes=*/true).isSuccess();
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
