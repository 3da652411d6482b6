// In a pipeline that loads no pass plugin, has deferred functions wait (lto/cpu/defer.h) and
// restrains LLVM's specializer (lto/legal/llvm_specializer.h).
#ifndef FUNCSPEC_LINK_WAITING_HPP
#define FUNCSPEC_LINK_WAITING_HPP

#include "lto/cpu/defer.h"
#include "lto/legal/llvm_specializer.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

namespace funcspec {

// It holds for every pipeline that is built in the module's context from now on, and must outlive
// them.
// NOLINTBEGIN(modernize-use-override): whether shouldRunPass is const depends on LLVM's version
class Waiting final : llvm::OptPassGate {
  llvm::Module &module;
  llvm::OptPassGate &before;
  mutable fs_restraint restraint = {};

  bool admits(llvm::StringRef pass, llvm::StringRef unit) const {
    fs_restrain_llvm_specializer(&restraint, pass.str().c_str(), llvm::wrap(&module));
    const llvm::Function *function = module.getFunction(unit);
    return (!function || !fs_must_wait(pass.str().c_str(), llvm::wrap(function))) &&
           (!before.isEnabled() || before.shouldRunPass(pass, unit));
  }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) const {
    return admits(pass, unit);
  }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) { return admits(pass, unit); }
  bool isEnabled() const { return true; }

public:
  explicit Waiting(llvm::Module &module)
      : module(module), before(module.getContext().getOptPassGate()) {
    module.getContext().setOptPassGate(*this);
  }
};
// NOLINTEND(modernize-use-override)

} // namespace funcspec

#endif
