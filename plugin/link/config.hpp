// LLVM's state for a link, the same in the linker's process and in a step that runs elsewhere.
#ifndef FUNCSPEC_CONFIG_HPP
#define FUNCSPEC_CONFIG_HPP

#include "plugin/link/settings.h"

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace llvm {
class DiagnosticInfo;
namespace lto {
struct Config;
}
} // namespace llvm

namespace funcspec {

inline std::string or_empty(const char *text) {
  return text ? text : "";
}

// How to optimize and generate code. It sets no hook, and asks for no file.
void configure(llvm::lto::Config &config, const fs_settings &settings);

// What fs_lto_set_llvm_options was given.
llvm::ArrayRef<std::string> llvm_options();

// Errors and warnings go to the sink, one thread at a time.
void relay(const llvm::DiagnosticInfo &diagnostic, const fs_sink &sink);

} // namespace funcspec

#endif
