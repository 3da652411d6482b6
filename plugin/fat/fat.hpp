// A fat object holds bitcode beside its machine code, and a link may take either. The two agree
// only until a tool edits the object: objcopy, strip and `ld -r` know nothing of the bitcode.
#ifndef FUNCSPEC_FAT_FAT_HPP
#define FUNCSPEC_FAT_FAT_HPP

#include <llvm/Support/MemoryBufferRef.h>

#include <optional>

namespace funcspec {

// The bitcode of a fat object that is still as its compiler wrote it. For any other file there is
// none, and the linker should take the machine code, or report the damage.
std::optional<llvm::MemoryBufferRef> bitcode_of_fat_object(llvm::MemoryBufferRef file);

} // namespace funcspec

#endif
