// A split link, from the end of LLVM's thin link to the objects. docs/thinlto.md has the design.
#ifndef FUNCSPEC_SPLIT_HPP
#define FUNCSPEC_SPLIT_HPP

#include "plugin/backend/jobs.hpp"

#include <llvm/ADT/DenseSet.h>

namespace funcspec {

struct SplitLink {
  struct Unit {
    std::string name;   // for messages
    std::string module; // ThinLTO bitcode, or else an optimized module
    std::string index;  // empty for the latter
  };
  std::vector<Unit> units;

  // The symbols that anything but the units names, by GUID. lld does not say.
  std::optional<llvm::DenseSet<uint64_t>> visible;
  bool exports_all = false;
  int64_t spent_bytes = 0; // of the budget
};

// Both return the paths of the objects, one for each unit.
llvm::Expected<std::vector<std::string>> compile_split(const SplitLink &link, Jobs &jobs);
// For optimized modules that need no plan.
llvm::Expected<std::vector<std::string>> compile_as_is(llvm::ArrayRef<SplitLink::Unit> units,
                                                       Jobs &jobs);

} // namespace funcspec

#endif
