// One finished module as several that can be compiled side by side.
#ifndef FUNCSPEC_THIN_PARTITION_HPP
#define FUNCSPEC_THIN_PARTITION_HPP

#include <llvm/IR/Module.h>

namespace funcspec {

// How many parts the module is worth. The number of threads has no say, so the output is the same
// for any.
unsigned count_partitions(const llvm::Module &module);

void partition(llvm::Module &module, unsigned count, llvm::function_ref<void(llvm::Module &)> take);

} // namespace funcspec

#endif
