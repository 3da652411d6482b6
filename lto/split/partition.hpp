// One finished module as several that can be compiled side by side.
#ifndef FUNCSPEC_SPLIT_PARTITION_HPP
#define FUNCSPEC_SPLIT_PARTITION_HPP

#include <llvm/IR/Module.h>

namespace funcspec {

// Returns false, and takes nothing, if the module is best left whole.
bool cut_into_partitions(llvm::Module &module, llvm::function_ref<void(llvm::Module &)> take);

} // namespace funcspec

#endif
