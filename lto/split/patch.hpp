// One module's part of the plan: a list of edits, and bitcode with the functions that are new or
// have changed. With the optimized module, it is all that code generation needs.
#ifndef FUNCSPEC_SPLIT_PATCH_HPP
#define FUNCSPEC_SPLIT_PATCH_HPP

#include "lto/profile/part.h"
#include "lto/split/container.hpp"

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace funcspec {

struct Edit {
  enum Kind : char {
    Direct = 'd',   // the declaration is resolved within the output
    Borrow = 'b',   // the patch's bitcode calls the local symbol `other`
    Export = 'x',   // so do other modules
    Replace = 'r',  // the patch's bitcode has a new body for the function
    Retarget = 't', // the function's call number `call` goes to the clone `other`
    Remove = 'm',
    Confine = 'c', // no other module calls the clone
    Runtime = 'p', // adds the profile's, for the path `symbol` and the list of parts `other`
  } kind;
  std::string symbol, other = {};
  uint32_t call = 0;
};

struct Patch {
  std::vector<Edit> edits;
  std::string bitcode;

  std::string write() const;
};

// The calls that edits number.
std::vector<llvm::CallBase *> calls_in(llvm::Function &function);

// Returns whether any code has changed. Errors in adding a run-time go to the sink.
llvm::Expected<bool> apply_patch(llvm::Module &module, llvm::StringRef patch, const fs_sink &sink);

std::string write_part(const fs_profile_part &part);
// The result's outline points into `bytes`.
std::optional<fs_profile_part> read_part(llvm::StringRef bytes);

// partition.cpp: one finished module as several that can be compiled side by side. Returns false,
// and takes nothing, if the module is best left whole.
bool cut_into_partitions(llvm::Module &module, llvm::function_ref<void(llvm::Module &)> take);

// A name by which other modules can reach a local symbol.
void add_hidden_alias(llvm::GlobalValue &local, const llvm::Twine &name);

// A declaration in `module` that compiles as a reference to `real` does.
llvm::GlobalValue *declare_like(const llvm::GlobalValue &real, llvm::Module &module,
                                const llvm::Twine &name);

// Whether it is a constant with no addresses in it. The code generator may copy from such a one.
bool is_plain_constant(const llvm::GlobalValue &global);

} // namespace funcspec

#endif
