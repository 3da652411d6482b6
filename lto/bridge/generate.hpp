// Running the code generator on trial. Nothing that it says reaches the user, who hears of the real
// compilation, and no error in it ends the link.
#ifndef FUNCSPEC_BRIDGE_GENERATE_HPP
#define FUNCSPEC_BRIDGE_GENERATE_HPP

#include "lto/bridge/object_code.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/ErrorHandling.h>

namespace llvm {
class TargetMachine;
}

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

class InstructionCounter;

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
