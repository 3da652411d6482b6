// The two things that a split link does to each module. A step reads the files that it declares and
// makes one, and nothing else bears on its result but the words of the link. So it gives the same
// bytes on a thread, from the cache, or as a command on another machine.
#ifndef FUNCSPEC_STEPS_HPP
#define FUNCSPEC_STEPS_HPP

#include "lto/thin/container.hpp"
#include "lto/thin/summary.h"
#include "plugin/link/config.hpp"

#include <llvm/Support/MemoryBuffer.h>

namespace llvm {
class CachedFileStream;
class Module;
class TargetMachine;
} // namespace llvm

namespace funcspec {

using Bytes = std::unique_ptr<llvm::MemoryBuffer>;
using Reader = llvm::function_ref<llvm::Expected<Bytes>(llvm::StringRef path)>;

llvm::Expected<Bytes> read_file(llvm::StringRef path);
llvm::Error write_file(llvm::StringRef path, llvm::StringRef bytes);
llvm::Error write_entry(std::unique_ptr<llvm::CachedFileStream> cache_entry,
                        llvm::ArrayRef<llvm::StringRef> pieces);
std::string digest_of(llvm::ArrayRef<llvm::StringRef> parts);

struct Step {
  enum Kind { Optimize, Generate } kind;
  std::string name;   // for messages
  std::string module; // ThinLTO bitcode; or an optimized module
  std::string guide;  // its part of the thin link's index; or its patch
  std::string output; // an optimized module; or an object
  std::string dwo = {};

  const char *verb() const { return kind == Optimize ? "optimize" : "generate"; }
};

struct Needs {
  std::vector<std::string> inputs;
  std::string digest; // of all that it reads; empty if its result cannot be cached
};

llvm::Expected<Needs> needs_of(const Step &step, const fs_settings &settings, Reader read);
// Warnings go to the sink.
llvm::Expected<std::string> perform(const Step &step, const fs_settings &settings, Reader read,
                                    const fs_sink &sink);

// Whether bytes that came from elsewhere have the form of the step's result.
bool is_result_of(const Step &step, llvm::MemoryBufferRef bytes);

// The settings as words for funcspec-backend, and the files that those name.
std::vector<std::string> words_of(const fs_settings &settings);
std::vector<std::string> files_of(const fs_settings &settings);

// What the first step makes.
struct Optimized {
  Bytes file;
  llvm::StringRef digest, summary, bitcode;

  // With no settings it has no summary.
  static llvm::Expected<std::string> write(llvm::Module &module, const fs_settings *settings);
  static llvm::Expected<Optimized> read(llvm::StringRef path, Reader reader);
};

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine_for(const llvm::Module &module,
                                                                 const fs_settings &settings);

// A sink that passes warnings on and keeps errors, so that the caller can tidy up first.
struct HeldErrors {
  explicit HeldErrors(const fs_sink &warnings);
  HeldErrors(const HeldErrors &) = delete;
  llvm::Error take();

  const fs_sink &warnings;
  fs_sink sink;
  std::string errors;
  bool warned = false;
};

} // namespace funcspec

#endif
