// Running the code generator on trial. Nothing that it says reaches the user, who hears of the real
// compilation, and no error in it ends the link.
#ifndef FUNCSPEC_BRIDGE_GENERATE_HPP
#define FUNCSPEC_BRIDGE_GENERATE_HPP

#include "lto/bridge/analysis.h"
#include "lto/bridge/object_code.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace llvm {
class MachineFunction;
class TargetMachine;
} // namespace llvm

namespace funcspec {

// What a context was told while it was silenced.
struct Heard {
  bool failed = false, warned = false;
  int64_t frame_bytes = 0; // from a warning that a frame is large, which counts as no other
};

class Silence : public Heard {
  llvm::LLVMContext &context;
  std::unique_ptr<llvm::DiagnosticHandler> hosts;

public:
  explicit Silence(llvm::LLVMContext &context);
  ~Silence();
};

// How many machine instructions each block of a function compiles to. The function is copied, and
// changed by passes, before it is compiled, so this follows its blocks on the way.
class InstructionCounter {
  llvm::SmallVector<std::pair<llvm::BasicBlock *, llvm::WeakVH>, 0> copies; // by original
  llvm::DenseMap<const llvm::Value *, llvm::BasicBlock *> originals_by_copy() const;

public:
  // Instructions in a block, or on the way from one block to another.
  struct Count {
    llvm::BasicBlock *from, *to;
    fs_llvm_work work;
  };
  llvm::SmallVector<Count, 0> counts;

  explicit InstructionCounter(llvm::Function &function);
  // After each copy of the function.
  void follow(const llvm::ValueToValueMapTy &map);
  // After blocks of the copy were split. A new one counts with the block before it.
  void adopt(llvm::Function &copy, const llvm::SmallPtrSetImpl<llvm::BasicBlock *> &old);
  void count(const llvm::MachineFunction &code);
};

// Runs the counter, if there is one, when the code generator's passes are done with a function.
class CountingPasses : public llvm::legacy::PassManager {
  InstructionCounter *counter;

public:
  explicit CountingPasses(InstructionCounter *counter) : counter(counter) {}
  void add(llvm::Pass *pass) override;
};

class Compiled : public Heard {
  llvm::SmallString<0> bytes;

public:
  Compiled(llvm::TargetMachine &machine, llvm::Module &module,
           InstructionCounter *counter = nullptr);
  std::unique_ptr<llvm::object::ObjectFile> object; // null after an error
};

// Defined in object_code.cpp.
void read_code(const llvm::object::ObjectFile &file, fs_llvm_code_reader reader,
               llvm::function_ref<const llvm::GlobalValue *(llvm::StringRef symbol)> global_of);

// In place of llvm::install_fatal_error_handler, whose handler a trial could not put back.
void on_fatal_error(llvm::fatal_error_handler_t handler, void *context);

} // namespace funcspec

#endif
