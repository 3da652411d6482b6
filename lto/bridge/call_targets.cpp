// A call's metadata names each target by a hash of the name that it had when it was counted.
#include "lto/bridge/analysis.h"

#include <llvm/IR/Module.h>
#include <llvm/ProfileData/InstrProf.h>

#include <optional>

using namespace llvm;

struct fs_call_targets {
  Module &module;
  std::optional<InstrProfSymtab> table; // made when a call first needs it
};

fs_call_targets *fs_call_targets_open(LLVMModuleRef module) {
  return new fs_call_targets{*unwrap(module), std::nullopt};
}

void fs_call_targets_close(fs_call_targets *names) {
  delete names;
}

unsigned fs_call_targets_of(fs_call_targets *names, LLVMValueRef call, fs_call_target *targets,
                            unsigned most) {
  uint64_t total = 0;
  unsigned count = 0;
  for (const InstrProfValueData &seen :
       getValueProfDataFromInst(*unwrap<Instruction>(call), IPVK_IndirectCallTarget, most, total)) {
    if (!names->table) // one that is incomplete only knows fewer targets
      consumeError(names->table.emplace().create(names->module, /*InLTO=*/true));
    Function *function = names->table->getFunction(seen.Value);
    if (function && seen.Count && seen.Count <= total)
      targets[count++] = {wrap(function), double(seen.Count) / double(total)};
  }
  return count;
}
