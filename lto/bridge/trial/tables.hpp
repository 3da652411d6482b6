// A scratch module shows a function's passes the constants that it names. For a table of addresses
// that means a declaration for each entry, at every trial, so a large one is left out.
#ifndef FUNCSPEC_BRIDGE_TRIAL_TABLES_HPP
#define FUNCSPEC_BRIDGE_TRIAL_TABLES_HPP

#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>

namespace funcspec {

// Arrays of numbers have no operands, and cost nothing to show.
inline bool has_more_entries(const llvm::Constant &table, int64_t &most) {
  if (llvm::isa<llvm::GlobalValue>(table))
    return false;
  most -= table.getNumOperands();
  return most < 0 || any_of(
                         table.operands(),
                         [&](const llvm::Use &entry) {
                           const auto *inner = llvm::dyn_cast<llvm::Constant>(entry.get());
                           return inner && has_more_entries(*inner, most);
                         });
}

// The code generator reads a constant only to expand a copy or a comparison of memory.
inline bool is_copied_or_compared(const llvm::Value &address) {
  return any_of(address.users(), [](const llvm::User *user) {
    if (llvm::isa<llvm::ConstantExpr>(user))
      return is_copied_or_compared(*user);
    const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    llvm::StringRef name = call ? call->getCalledOperand()->getName() : "";
    return llvm::isa<llvm::MemIntrinsic>(user) || name == "memcmp" || name == "bcmp";
  });
}

// Whether `table` is large, and the code that names `stand_in` compiles the same without it.
inline bool may_stay_hidden(const llvm::GlobalVariable &stand_in, const llvm::Constant &table,
                            int64_t most_entries) {
  return has_more_entries(table, most_entries) && !is_copied_or_compared(stand_in);
}

} // namespace funcspec

#endif
