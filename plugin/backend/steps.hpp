// The things that a split link does to each module. A step reads the files that it declares and
// makes one, and nothing else bears on its result but the words of the link. So it gives the same
// bytes on a thread, from the cache, or as a command on another machine.
#ifndef FUNCSPEC_STEPS_HPP
#define FUNCSPEC_STEPS_HPP

#include "lto/split/patch.hpp"
#include "lto/split/summary.h"
#include "plugin/link/config.hpp"

#include <llvm/Support/MemoryBuffer.h>

namespace llvm {
class CachedFileStream;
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
  enum Kind { Optimize, Instrument, Generate } kind;
  static constexpr const char *verbs[] = {"optimize", "instrument", "generate"};

  std::string name;   // for messages
  std::string module; // ThinLTO bitcode to optimize, and otherwise an optimized module
  std::string guide;  // its part of the thin link's index; see instrument.hpp; or its patch
  std::string output; // an optimized module, or from the last step an object
  // More outputs. The cache holds one file for a step, so with any of these it always runs.
  std::string dwo = {}, remarks = {};
  std::string dwo_file = {}; // where to write the first, if not at the path that the object names

  const char *verb() const { return verbs[kind]; }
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

// The file for the remarks of a task, as LLVM names it, or "". Task 0 is the plan.
std::string remarks_path(const fs_settings &settings, const llvm::Twine &task);
// Runs `work`. Unless the path is empty, the remarks made in the context meanwhile go there.
llvm::Error with_remarks(llvm::LLVMContext &context, llvm::StringRef path,
                         const fs_settings &settings, llvm::function_ref<llvm::Error()> work);
// Which remarks are wanted, and in what form.
llvm::Error configure_remarks(llvm::lto::Config &config, const fs_settings &settings);

// What the first step makes.
struct Optimized {
  Bytes file;
  llvm::StringRef digest, summary, bitcode;

  // With no settings it has no summary.
  static llvm::Expected<std::string> write(llvm::Module &module, const fs_settings *settings);
  static std::string write_with(const llvm::Module &module, llvm::StringRef summary);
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

// profile-generate in a split link: one more step for each module, which the linker's side and the
// step's side agree on here. The run-time then goes into one module's patch.

// What the step needs to know of the link, for the module with this number and these symbols.
std::string guide_to_instrument(size_t number, llvm::ArrayRef<fs_placing> placings,
                                const fs_options &options);

// The step itself. In its result, the module's part of the profile takes the summary's place.
llvm::Expected<std::string> instrument(llvm::Module &module, llvm::StringRef guide,
                                       const fs_settings &settings, const fs_sink &sink);

// There is a part and a patch for each module. The program will write to `path`.
llvm::Error add_runtime(llvm::ArrayRef<std::string> parts, llvm::StringRef path,
                        llvm::MutableArrayRef<Patch> patches);

} // namespace funcspec

#endif
