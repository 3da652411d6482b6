// In a split link each module declares a function with the attributes that it knows of, and the
// code of a call depends on them. A slice has one function for all modules. So it keeps each
// module's declaration as a view, and code is measured with the views of the module that is its
// home.
#ifndef FUNCSPEC_BRIDGE_TRIAL_VIEWS_HPP
#define FUNCSPEC_BRIDGE_TRIAL_VIEWS_HPP

#include <llvm/IR/Module.h>

namespace funcspec {

// An attribute with the module's number, which a function's clones inherit.
constexpr char home_attribute[] = "funcspec-home";

inline std::string view_name(llvm::StringRef callee, const llvm::Twine &home) {
  return (callee + ".view." + home).str();
}

// Leaves `declaration` as it is if that module sees the callee as the slice does.
inline void take_view(llvm::Function &declaration, const llvm::Module &slice,
                      llvm::StringRef callee, const llvm::Twine &home) {
  if (const llvm::Function *view = slice.getFunction(view_name(callee, home)))
    declaration.setAttributes(view->getAttributes());
}

// A library's modules reach a symbol through the GOT, even one that the slice has made local. Such
// a symbol has one more view. Its home, if it has one, is the only module that names it directly.
inline std::string reach_name(llvm::StringRef symbol) {
  return view_name(symbol, "reach");
}

inline void take_reach(llvm::GlobalValue &declaration, const llvm::Module &slice,
                       llvm::StringRef symbol, llvm::StringRef home) {
  if (const llvm::Function *view = slice.getFunction(reach_name(symbol)))
    declaration.setDSOLocal(view->getFnAttribute(home_attribute).getValueAsString() == home);
}

} // namespace funcspec

#endif
