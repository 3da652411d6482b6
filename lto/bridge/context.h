/* The state that the bridge's files share. */
#ifndef FUNCSPEC_BRIDGE_CONTEXT_H
#define FUNCSPEC_BRIDGE_CONTEXT_H

#include "lto/bridge/analysis.h"

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace llvm {
class TargetMachine;
}

namespace funcspec {

/* In the order that lets each outlive those that refer to it. */
struct Analyses {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager cycles;
  llvm::ModuleAnalysisManager modules;
};

void register_analyses(Analyses &analyses, llvm::TargetMachine &machine);

/* The code generator breaks ties by the order of a value's uses, which copying changes. A copy has
 * the size that was measured only once that order is restored, and bitcode must then preserve it.
 */
void copy_use_order(const llvm::Function &original, llvm::ValueToValueMapTy &map);

/* Copies a function into a module, sharing its metadata. */
llvm::Function *copy_plainly(llvm::Function &function, llvm::Module &module,
                             llvm::ValueToValueMapTy &map, llvm::ValueMaterializer *globals);

} // namespace funcspec

struct fs_llvm : fs_llvm_policy {
  llvm::Module &module;
  llvm::TargetMachine &machine;
  funcspec::Analyses analyses;
  llvm::SmallVector<llvm::Function *> analysed; /* the latest first */

  /* Moves the function to the front of `analysed`, and evicts the oldest if there are too many. */
  void touch(llvm::Function &function);

  template <typename Analysis> typename Analysis::Result &get(const llvm::Function &function) {
    touch(const_cast<llvm::Function &>(function));
    return analyses.functions.getResult<Analysis>(const_cast<llvm::Function &>(function));
  }
};

#endif
