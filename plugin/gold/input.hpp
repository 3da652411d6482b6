// What the two halves of the C++ layer share: an input file, and LLVM's errors as messages.
#ifndef FUNCSPEC_INPUT_HPP
#define FUNCSPEC_INPUT_HPP

#include "plugin/gold/lto.h"

#include <llvm/LTO/LTO.h>

struct Input : fs_input {
  std::unique_ptr<llvm::MemoryBuffer> storage;
  llvm::MemoryBufferRef bitcode; // within the storage
  std::unique_ptr<llvm::lto::InputFile> file;
  llvm::BumpPtrAllocator memory; // for what the C struct points to

  char *save(const llvm::Twine &text) {
    return const_cast<char *>(llvm::StringSaver(memory).save(text).data());
  }
};

// Turns ThinLTO bitcode into what -flto=full would have written. The symbols stay as they are.
llvm::Error fs_input_make_full(Input &input);

// Returns whether it is ThinLTO bitcode, which the thin link will then know by `path`.
llvm::Expected<bool> fs_input_take_thin(Input &input, llvm::StringRef path);

// Returns true if there is no error.
bool fs_input_check(const fs_input &input, llvm::Error error, const fs_sink *sink);

#endif
