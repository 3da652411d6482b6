/* What users read: source names, and LLVM's optimization remarks. */
#include "lto/bridge/bridge.h"
#include "lto/bridge/version.h"

#include <llvm-c/Core.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

static const char *const pass_name = "funcspec";

const char *fs_llvm_variable_name(LLVMValueRef value, size_t *length) {
  const DILocalVariable *best = nullptr;
  for (const DbgVariableRecord *record : funcspec::variables_in(unwrap(value)))
    if (!best || !record->getDebugLoc().getInlinedAt())
      if (const DILocalVariable *variable = record->getVariable(); !best || variable->isParameter())
        best = variable;
  *length = best ? best->getName().size() : 0;
  return *length ? best->getName().data() : nullptr;
}

bool fs_llvm_wants_remarks(LLVMModuleRef module) {
  LLVMContext &context = unwrap(module)->getContext();
  return context.getLLVMRemarkStreamer() ||
         context.getDiagHandlerPtr()->isAnyRemarkEnabled(pass_name);
}

void fs_llvm_remark(LLVMValueRef value, LLVMValueRef instruction, bool passed, const char *name,
                    const char *text) {
  const Function &function = *unwrap<Function>(value);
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
