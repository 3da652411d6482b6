// lld hands its ThinLTO backends to a distributor, which is how a split link takes them over.
#ifndef FUNCSPEC_LLD_HPP
#define FUNCSPEC_LLD_HPP

#include "plugin/backend/steps.hpp"

namespace funcspec {

// Does the whole of a split link, as lld's distributor. `path` is lld's JSON file.
llvm::Error serve_lld(llvm::StringRef path, fs_settings settings, fs_options options,
                      bool exports_all, const fs_sink &sink, llvm::StringRef binary);

} // namespace funcspec

#endif
