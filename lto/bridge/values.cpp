#include "lto/bridge/values.h"

#include "lto/bridge/context.h"
#include "lto/bridge/version.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

LLVMValueRef fs_llvm_fold(fs_llvm *llvm, LLVMValueRef instruction_handle, LLVMValueRef *operands) {
  auto *instruction = unwrap<Instruction>(instruction_handle);
  ArrayRef constants(unwrap<Constant>(operands, instruction->getNumOperands()),
                     instruction->getNumOperands());
  return wrap(ConstantFoldInstOperands(instruction, constants, llvm->module.getDataLayout(),
                                       nullptr,
                                       /*AllowNonDeterministic=*/false));
}

LLVMValueRef fs_llvm_simplify(fs_llvm *llvm, LLVMValueRef instruction_handle,
                              LLVMValueRef *operands) {
  auto *instruction = unwrap<Instruction>(instruction_handle);
  SmallVector<Value *> mixed;
  for (const Use &operand : instruction->operands()) {
    Value *constant = unwrap(operands[operand.getOperandNo()]);
    mixed.push_back(constant ? constant : operand.get());
  }
  return wrap(simplifyInstructionWithOperands(
      instruction, mixed, SimplifyQuery(llvm->module.getDataLayout()).getWithoutUndef()));
}

LLVMValueRef fs_llvm_load(fs_llvm *llvm, LLVMValueRef address, int64_t offset, LLVMTypeRef type) {
  const DataLayout &layout = llvm->module.getDataLayout();
  auto *pointer = unwrap<Constant>(address);
  APInt distance =
      APInt(64, offset, true).sextOrTrunc(layout.getIndexTypeSizeInBits(pointer->getType()));
  return wrap(ConstantFoldLoadFromConstPtr(pointer, unwrap(type), distance, layout));
}

LLVMValueRef fs_llvm_extract(fs_llvm *llvm, LLVMValueRef constant, int64_t offset,
                             LLVMTypeRef type) {
  return wrap(ConstantFoldLoadFromConst(unwrap<Constant>(constant), unwrap(type),
                                        APInt(64, offset, true), llvm->module.getDataLayout()));
}

const char *fs_llvm_string(LLVMValueRef pointer, size_t *length) {
  StringRef text;
  if (!getConstantStringInfo(unwrap(pointer), text))
    return nullptr;
  *length = text.size();
  return text.data();
}

bool fs_llvm_disowns_call(fs_llvm *llvm, LLVMValueRef call_handle) {
  const auto &call = *unwrap<CallBase>(call_handle);
  const TargetLibraryInfo &library = llvm->get<TargetLibraryAnalysis>(*call.getFunction());
  LibFunc function = NotLibFunc;
  return library.getLibFunc(call.getCalledOperand()->getName(), function) &&
         !(library.getLibFunc(call, function) && library.has(function));
}

bool fs_llvm_is_not_null(fs_llvm *llvm, LLVMValueRef pointer) {
  return isKnownNonZero(unwrap(pointer), SimplifyQuery(llvm->module.getDataLayout()));
}

LLVMValueRef fs_llvm_lane(LLVMValueRef vector, unsigned lane) {
  return wrap(findScalarElement(unwrap(vector), lane));
}

bool fs_llvm_is_fixed_size(LLVMTypeRef type) {
  return unwrap(type)->isSized() && !unwrap(type)->isScalableTy() && !unwrap(type)->isX86_AMXTy();
}

struct fs_llvm_address fs_llvm_address(fs_llvm *llvm, LLVMValueRef pointer) {
  const DataLayout &layout = llvm->module.getDataLayout();
  struct fs_llvm_address address = {pointer, 0, true};
  while (const auto *gep = dyn_cast<GEPOperator>(unwrap(address.base))) {
    APInt offset(layout.getIndexTypeSizeInBits(gep->getType()), 0);
    if (!gep->getType()->isPointerTy() || !gep->accumulateConstantOffset(layout, offset) ||
        !offset.isSignedIntN(32))
      break;
    address = {wrap(gep->getPointerOperand()), address.offset + offset.getSExtValue(),
               address.in_bounds && gep->isInBounds()};
  }
  return address;
}

LLVMValueRef fs_llvm_object(LLVMValueRef pointer) {
  return wrap(getUnderlyingObject(unwrap(pointer)));
}

struct fs_llvm_element fs_llvm_element(fs_llvm *llvm, LLVMValueRef gep) {
  const DataLayout &layout = llvm->module.getDataLayout();
  struct fs_llvm_element element = {0, 0, nullptr, 0};
  const auto *user = unwrap<User>(gep);
  for (auto step = gep_type_begin(user); step != gep_type_end(user); ++step) {
    const auto *index = dyn_cast<ConstantInt>(step.getOperand());
    if (StructType *record = step.getStructTypeOrNull()) {
      if (index)
        element.offset += int64_t(layout.getStructLayout(record)
                                      ->getElementOffset(index->getZExtValue())
                                      .getKnownMinValue());
      continue;
    }
    auto stride = int32_t(step.getSequentialElementStride(layout).getKnownMinValue());
    if (index && index->getValue().isSignedIntN(32))
      element.offset += stride * index->getSExtValue();
    else if (element.stride)
      element.index = nullptr;
    else
      element = {element.offset, stride, wrap(step.getOperand()), 0};
  }
  if (const auto *array = dyn_cast<ArrayType>(cast<GEPOperator>(user)->getSourceElementType()))
    if (element.stride ==
        int64_t(layout.getTypeAllocSize(array->getElementType()).getKnownMinValue()))
      element.rows = uint32_t(array->getNumElements());
  return element;
}

static MDNode *node_of(LLVMValueRef tag) {
  return tag ? cast<MDNode>(unwrap<MetadataAsValue>(tag)->getMetadata()) : nullptr;
}

static MemoryLocation location_of(fs_llvm_place place) {
  AAMDNodes tags;
  tags.TBAA = node_of(place.tag);
  return MemoryLocation(unwrap(place.base),
                        place.within_bytes > 0 ? LocationSize::upperBound(place.within_bytes)
                                               : LocationSize::beforeOrAfterPointer(),
                        tags);
}

bool fs_llvm_may_write(fs_llvm *llvm, LLVMValueRef instruction_handle, fs_llvm_place place) {
  const auto *instruction = unwrap<Instruction>(instruction_handle);
  return isModSet(llvm->get<AAManager>(*instruction->getFunction())
                      .getModRefInfo(instruction, location_of(place)));
}

bool fs_llvm_may_alias(fs_llvm *llvm, LLVMValueRef function, fs_llvm_place a, fs_llvm_place b) {
  return !llvm->get<AAManager>(*unwrap<Function>(function))
              .isNoAlias(location_of(a), location_of(b));
}

bool fs_llvm_tags_may_alias(fs_llvm *llvm, LLVMValueRef function, LLVMValueRef a, LLVMValueRef b) {
  SimpleAAQueryInfo query(llvm->get<AAManager>(*unwrap<Function>(function)));
  return llvm->get<TypeBasedAA>(*unwrap<Function>(function))
             .alias(location_of({function, 0, a}), location_of({function, 0, b}), query, nullptr) !=
         AliasResult::NoAlias;
}

const char *fs_llvm_tag_root(LLVMValueRef tag) {
  const MDNode *type = node_of(tag);
  while (type->getNumOperands() > 1 && isa_and_nonnull<MDNode>(type->getOperand(1)))
    type = cast<MDNode>(type->getOperand(1));
  const auto *name =
      type->getNumOperands() ? dyn_cast_or_null<MDString>(type->getOperand(0)) : nullptr;
  return name ? name->getString().data() : ""; /* LLVM stores it with a terminator */
}

bool fs_llvm_tag_is_field(LLVMValueRef tag) {
  const MDNode *node = node_of(tag);
  return node->getNumOperands() > 2 && node->getOperand(0) != node->getOperand(1);
}

unsigned fs_llvm_writes(LLVMValueRef function_or_call) {
  const auto *call = dyn_cast<CallBase>(unwrap(function_or_call));
  MemoryEffects effects =
      call ? call->getMemoryEffects() : unwrap<Function>(function_or_call)->getMemoryEffects();
  auto bit = [&](IRMemLocation where, unsigned flag) {
    return isModSet(effects.getModRef(where)) ? flag : 0;
  };
  return bit(IRMemLocation::ArgMem, FS_LLVM_WRITES_ARGUMENTS) |
         bit(funcspec::errno_memory, FS_LLVM_WRITES_ERRNO) |
         bit(IRMemLocation::InaccessibleMem, FS_LLVM_WRITES_INACCESSIBLE) |
         bit(IRMemLocation::Other, FS_LLVM_WRITES_OTHER);
}

bool fs_llvm_writes_argument(LLVMValueRef call_handle, unsigned index) {
  const auto *call = unwrap<CallBase>(call_handle);
  return call->getArgOperand(index)->getType()->isPtrOrPtrVectorTy() &&
         !call->onlyReadsMemory(index);
}

bool fs_llvm_may_keep_argument(LLVMValueRef call, unsigned index) {
  return funcspec::may_keep(*unwrap<CallBase>(call), index);
}

bool fs_llvm_only_reads(LLVMValueRef function_or_call) {
  const auto *call = dyn_cast<CallBase>(unwrap(function_or_call));
  return call ? call->onlyReadsMemory() : unwrap<Function>(function_or_call)->onlyReadsMemory();
}

bool fs_llvm_writes_memory(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool fs_llvm_is_atomic(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->isAtomic();
}

bool fs_llvm_goes_on(LLVMValueRef instruction) {
  return isGuaranteedToTransferExecutionToSuccessor(unwrap<Instruction>(instruction));
}

struct fs_llvm_extent fs_llvm_readable(fs_llvm *llvm, LLVMValueRef pointer) {
  const DataLayout &layout = llvm->module.getDataLayout();
  bool may_be_null = true, may_be_freed = true;
  uint64_t bytes =
      unwrap(pointer)->getPointerDereferenceableBytes(layout, may_be_null, may_be_freed);
  return {may_be_null ? 0 : bytes, unsigned(unwrap(pointer)->getPointerAlignment(layout).value())};
}

bool fs_llvm_may_be_captured(LLVMValueRef pointer) {
  return funcspec::may_be_captured(unwrap(pointer));
}

bool fs_llvm_is_identified_object(LLVMValueRef pointer) {
  return isIdentifiedObject(unwrap(pointer));
}

bool fs_llvm_all_objects(LLVMValueRef pointer,
                         bool (*holds)(LLVMValueRef object, LLVMValueRef context),
                         LLVMValueRef context) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(unwrap(pointer), objects);
  return all_of(objects, [&](const Value *object) { return holds(wrap(object), context); });
}

bool fs_llvm_has_poison_flags(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->hasPoisonGeneratingFlags();
}

bool fs_llvm_is_final(LLVMValueRef global) {
  return unwrap<GlobalValue>(global)->isDSOLocal();
}

bool fs_llvm_is_interposable(LLVMValueRef global) {
  return unwrap<GlobalValue>(global)->isInterposable();
}
