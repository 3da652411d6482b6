#include "lto/bridge/edit.h"

#include "lto/bridge/context.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

/* Nothing takes a clone's address, so it needs none of the original's identity. */
static void make_local(Function &clone) {
  clone.setLinkage(GlobalValue::InternalLinkage);
  clone.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  clone.setComdat(nullptr);
  for (unsigned kind :
       {LLVMContext::MD_type, LLVMContext::MD_kcfi_type, LLVMContext::MD_func_sanitize})
    clone.eraseMetadata(kind);
}

/* A value that was deleted as unreachable has become poison. */
static void translate(fs_llvm_values values, const ValueToValueMapTy &map) {
  for (LLVMValueRef &each : MutableArrayRef(values.at, values.count)) {
    Value *copy = map.lookup(unwrap(each));
    each = isa_and_nonnull<Constant>(copy) ? nullptr : wrap(copy);
  }
}

LLVMValueRef fs_llvm_clone(LLVMValueRef function, fs_llvm_values values) {
  ValueToValueMapTy map;
  Function *clone = CloneFunction(unwrap<Function>(function), map);
  make_local(*clone);
  fs_llvm_drop_unreachable(wrap(clone));
  translate(values, map);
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

/* A part has other parameters than its host, and may have another result. */
static void inherit_attributes(Function &part, const Function &host, bool returns_for_host) {
  AttributeList attributes = host.getAttributes();
  part.setAttributes(
      AttributeList::get(host.getContext(), attributes.getFnAttrs(),
                         returns_for_host ? attributes.getRetAttrs() : AttributeSet(), {}));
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

LLVMValueRef fs_llvm_outline(fs_llvm_region region, fs_llvm_values values) {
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
  translate(values, map);
  return wrap(part);
}

static void sort_uses(const Value &original, ValueToValueMapTy &map) {
  if (!original.hasNUsesOrMore(2))
    return;
  DenseMap<const Use *, unsigned> places(original.getNumUses());
  for (const Use &use : original.uses())
    if (const auto *user = dyn_cast_or_null<Instruction>(map.lookup(use.getUser())))
      places.try_emplace(&user->getOperandUse(use.getOperandNo()), places.size());
  map.lookup(&original)->sortUseList(
      [&](const Use &a, const Use &b) { return places.lookup(&a) < places.lookup(&b); });
}

void funcspec::copy_use_order(const Function &original, ValueToValueMapTy &map) {
  for (const Argument &argument : original.args())
    sort_uses(argument, map);
  for (const BasicBlock &block : original) {
    sort_uses(block, map);
    for (const Instruction &instruction : block)
      sort_uses(instruction, map);
  }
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
  copy_use_order(function, map);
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
