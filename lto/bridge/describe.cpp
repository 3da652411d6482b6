#include "lto/bridge/describe.h"

#include "lto/bridge/version.h"

#include <llvm-c/Core.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

static const char *const pass_name = "funcspec";

static const DIType *without_aliases(const DIType *type) {
  const DIDerivedType *alias = nullptr;
  while ((alias = dyn_cast_or_null<DIDerivedType>(type)) &&
         is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                      alias->getTag()))
    type = alias->getBaseType();
  return type;
}

static int64_t bytes_of(const DIType *type) {
  type = without_aliases(type);
  return type ? int64_t(type->getSizeInBits() / CHAR_BIT) : 0;
}

// LLVM stores the strings of metadata with a terminator.
static fs_llvm_named named(const DIType *type, StringRef name, int64_t offset, bool in_memory) {
  return {wrap(without_aliases(type)),
          name.empty() ? "" : name.data(),
          -1,
          offset,
          in_memory,
          false,
          0};
}

static fs_llvm_named element(const DIType *type, int64_t offset) {
  int64_t bytes = bytes_of(type);
  if (!bytes || offset < 0)
    return {};
  return {wrap(without_aliases(type)), "", offset / bytes, offset % bytes, false, false, 0};
}

// LLVM splits a struct into a global for each field. It describes a flag as `flag * step + base`.
static fs_llvm_named global_variable(const GlobalVariable &global) {
  SmallVector<DIGlobalVariableExpression *> all;
  global.getDebugInfo(all);
  if (all.size() != 1)
    return {};
  auto fragment = all[0]->getExpression()->getFragmentInfo();
  fs_llvm_named found = named(all[0]->getVariable()->getType(), all[0]->getVariable()->getName(),
                              fragment ? int64_t(fragment->OffsetInBits / CHAR_BIT) : 0, true);
  for (DIExpression::ExprOperand step : all[0]->getExpression()->expr_ops()) {
    found.is_flag |= step.getOp() == dwarf::DW_OP_mul;
    if (step.getOp() == dwarf::DW_OP_constu)
      found.flagged_value = int64_t(uint64_t(found.flagged_value) + step.getArg(0));
  }
  return found.is_flag || !all[0]->getExpression()->isComplex() ? found : fs_llvm_named{};
}

fs_llvm_named fs_llvm_variable(LLVMValueRef value) {
  if (const auto *global = dyn_cast<GlobalVariable>(unwrap(value)))
    return global_variable(*global);
  if (isa<Constant>(unwrap(value)))
    return {};
  /* The function's own variables come before those of what it inlined, and parameters first. */
  auto rank = [](const DbgVariableRecord *record) {
    return std::tuple(!record->getDebugLoc().getInlinedAt(), record->getVariable()->isParameter());
  };
  DbgVariableRecord *best = nullptr;
  for (DbgVariableRecord *record : funcspec::variables_in(unwrap(value))) {
    const DIExpression *steps = record->isDbgAssign() && record->getAddress() == unwrap(value)
                                    ? record->getAddressExpression()
                                    : record->getExpression();
    auto converts = [](DIExpression::ExprOperand step) {
      return step.getOp() == dwarf::DW_OP_LLVM_convert || step.getOp() == dwarf::DW_OP_stack_value;
    };
    if (all_of(steps->expr_ops(), converts) && !record->getExpression()->isFragment() &&
        !record->getVariable()->getName().empty() && (!best || rank(record) > rank(best)))
      best = record;
  }
  if (!best)
    return {};
  return named(best->getVariable()->getType(), best->getVariable()->getName(), 0,
               best->isDbgDeclare() ||
                   (best->isDbgAssign() && best->getAddress() == unwrap(value)));
}

fs_llvm_named fs_llvm_pointee(LLVMMetadataRef pointer_type, int64_t offset) {
  const auto *pointer = dyn_cast_or_null<DIDerivedType>(unwrap(pointer_type));
  return pointer ? element(pointer->getBaseType(), offset) : fs_llvm_named{};
}

fs_llvm_named fs_llvm_part(LLVMMetadataRef type, int64_t offset) {
  const auto *whole = dyn_cast_or_null<DICompositeType>(unwrap(type));
  if (!whole)
    return {};
  if (whole->getTag() == dwarf::DW_TAG_array_type)
    return whole->getElements().size() == 1 ? element(whole->getBaseType(), offset)
                                            : fs_llvm_named{};
  fs_llvm_named found = {};
  for (const DINode *each : whole->getElements()) {
    const auto *field = dyn_cast<DIDerivedType>(each);
    if (!field || field->isStaticMember() || field->isVirtual() ||
        !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, field->getTag()))
      continue;
    int64_t within = offset - int64_t(field->getOffsetInBits() / CHAR_BIT);
    const auto *inner = dyn_cast_or_null<DICompositeType>(without_aliases(field->getBaseType()));
    bool empty_base =
        field->getTag() == dwarf::DW_TAG_inheritance && !fs_llvm_part(wrap(inner), within).type;
    if (within < 0 || within >= bytes_of(field->getBaseType()) || empty_base)
      continue;
    if (field->isBitField() || found.type) /* the bytes are several fields' */
      return {};
    found = named(field->getBaseType(), field->getName(), within, false);
  }
  return found;
}

void fs_llvm_each_inlined(LLVMValueRef function, void (*visit)(void *, const char *),
                          void *context) {
  SmallPtrSet<const DISubprogram *, 16> seen;
  for (const Instruction &instruction : instructions(unwrap<Function>(function)))
    for (const DILocation *at = instruction.getDebugLoc(); at && at->getInlinedAt();
         at = at->getInlinedAt()) {
      const DISubprogram *inlined = at->getScope()->getSubprogram();
      StringRef symbol = inlined->getLinkageName();
      if (seen.insert(inlined).second)
        visit(context, (symbol.empty() ? inlined->getName() : symbol).str().c_str());
    }
}

bool fs_llvm_wants_remarks(LLVMModuleRef module) {
  LLVMContext &context = unwrap(module)->getContext();
  return context.getLLVMRemarkStreamer() ||
         context.getDiagHandlerPtr()->isAnyRemarkEnabled(pass_name);
}

void fs_llvm_remark(LLVMValueRef function_handle, LLVMValueRef instruction, bool passed,
                    const char *name, const char *text) {
  const Function &function = *unwrap<Function>(function_handle);
  DiagnosticLocation location(function.getSubprogram());
  if (instruction && unwrap<Instruction>(instruction)->getDebugLoc())
    location = unwrap<Instruction>(instruction)->getDebugLoc();
  if (passed)
    function.getContext().diagnose(OptimizationRemark(pass_name, name, location, &function.front())
                                   << text);
  else
    function.getContext().diagnose(
        OptimizationRemarkMissed(pass_name, name, location, &function.front()) << text);
}

char *fs_llvm_demangle(const char *symbol) {
  return LLVMCreateMessage(demangle(symbol).c_str());
}

char *fs_llvm_valid_utf8(const char *text) {
  return LLVMCreateMessage(json::isUTF8(text) ? text : json::fixUTF8(text).c_str());
}
