// What the two halves of the C++ layer share: an input file, and LLVM's errors as messages.
#ifndef FUNCSPEC_INPUT_HPP
#define FUNCSPEC_INPUT_HPP

#include "plugin/gold/lto.h"

#include <llvm/LTO/LTO.h>

struct fs_input {
  std::string name;
  enum fs_input_kind kind = FS_INPUT_NATIVE;
  std::unique_ptr<llvm::MemoryBuffer> storage;
  llvm::MemoryBufferRef bitcode; // within the storage
  std::unique_ptr<llvm::lto::InputFile> file;
  llvm::BumpPtrAllocator strings;
};

// Turns ThinLTO bitcode into what -flto=full would have written. The symbols stay as they are.
llvm::Error fs_input_make_full(fs_input &input);

// Returns whether it is ThinLTO bitcode, which the thin link will then know by `path`.
llvm::Expected<bool> fs_input_take_thin(fs_input &input, llvm::StringRef path);

// Returns true if there is no error.
bool fs_input_check(const fs_input &input, llvm::Error error, const fs_sink *sink);

#endif
