// A module for one function, in which declarations stand in for all that it names in the program.
#ifndef FUNCSPEC_BRIDGE_TRIAL_SCRATCH_HPP
#define FUNCSPEC_BRIDGE_TRIAL_SCRATCH_HPP

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace funcspec {

class Scratch final : public llvm::ValueMaterializer {
public:
  explicit Scratch(llvm::Module &program);

  llvm::Value *materialize(llvm::Value *value) override;

  // The program's globals, by the names of their stand-ins.
  llvm::StringMap<const llvm::GlobalValue *> globals_by_symbol() const;
  void visit_functions(llvm::function_ref<void(llvm::Value *stand_in, llvm::Value *real)>) const;

  // Lets passes read the constants that the function names. The linkage must be one under which
  // they cannot change them. A table of addresses needs a declaration for each entry, so one with
  // more than `most_entries` is left out.
  void reveal_constants(llvm::GlobalValue::LinkageTypes linkage, int64_t most_entries);

  // The library functions that passes may call: not those whose names the program has given to
  // something else.
  llvm::TargetLibraryInfoImpl library() const;

  // Moves everything that is not a stand-in to the program.
  void give_back();

  llvm::Module module;
  llvm::ValueToValueMapTy map;
  bool keeps_aliases = false;

private:
  llvm::GlobalValue *declare_alias(llvm::Type *type, unsigned space, const llvm::Twine &name);
  llvm::GlobalValue *declare(llvm::GlobalValue &real);
  llvm::GlobalValue *declare(llvm::BlockAddress &label);
  llvm::GlobalValue *add_stand_in(llvm::GlobalValue &real);

  llvm::Module &program;
  llvm::SmallVector<std::pair<llvm::WeakVH, llvm::Constant *>> stand_ins;
};

} // namespace funcspec

#endif
