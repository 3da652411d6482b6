// profile-generate in a split link: one more step for each module, which the linker's side and the
// step's side agree on here. The run-time then goes into one module's patch.
#ifndef FUNCSPEC_BACKEND_INSTRUMENT_HPP
#define FUNCSPEC_BACKEND_INSTRUMENT_HPP

#include "lto/split/choose_slice.h"
#include "lto/split/patch.hpp"
#include "plugin/backend/steps.hpp"

namespace funcspec {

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
