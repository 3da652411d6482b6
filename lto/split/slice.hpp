// The chosen definitions of all modules, linked into one for the engine. Afterwards, what the
// engine changed is cut into a patch for each module.
#ifndef FUNCSPEC_SPLIT_SLICE_HPP
#define FUNCSPEC_SPLIT_SLICE_HPP

#include "lto/ir/edits.h"
#include "lto/split/patch.hpp"
#include "lto/split/summary.h"

#include <llvm/IR/ValueMap.h>
#include <llvm/Linker/IRMover.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace funcspec {

struct Slice {
  // A symbol of the slice that one of the modules defines.
  struct Origin {
    uint32_t module;
    const fs_placing *placing;
    bool local;
    llvm::GlobalValue::VisibilityTypes visibility;
    bool direct; // other modules may refer to it without indirection

    // What the patches call it.
    std::string link_name() const {
      return local ? std::string(placing->slice_name) + ".thin" : placing->name;
    }
  };

  // `executable` is whether the output is one.
  Slice(llvm::LLVMContext &context, bool executable);

  llvm::Error add(uint32_t index, llvm::MemoryBufferRef bitcode,
                  llvm::ArrayRef<fs_placing> placings);
  // After the last module.
  void close();
  fs_outside outside(const llvm::GlobalValue &global) const;

  // cut.cpp. Adds to each module's patch.
  llvm::Error cut(llvm::ArrayRef<fs_edit> edits, llvm::MutableArrayRef<Patch> patches);

  llvm::Module module;
  llvm::ValueMap<const llvm::GlobalValue *, Origin> origins;
  llvm::DenseMap<LLVMValueRef, Origin> originals; // the functions with bodies, even once removed

private:
  std::vector<std::string> taken_names; // library functions' names that are given to variables
  bool executable;
  llvm::IRMover mover;
  std::vector<Origin> pending;
  std::vector<const fs_placing *> sealed, declared;
};

} // namespace funcspec

#endif
