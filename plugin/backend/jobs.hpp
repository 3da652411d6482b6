// Runs the steps of one link: from the cache where it can, and otherwise on threads or through a
// distributor. Steps name their files by path, though a file may be only in memory.
#ifndef FUNCSPEC_JOBS_HPP
#define FUNCSPEC_JOBS_HPP

#include "plugin/backend/steps.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Caching.h>

#include <llvm/ADT/DenseSet.h>
#include <mutex>

namespace funcspec {

class Jobs {
public:
  // `binary` is the file that this code is in: the plugin or funcspec-backend.
  static llvm::Expected<std::unique_ptr<Jobs>> open(const fs_settings &settings,
                                                    const fs_options &options, const fs_sink &sink,
                                                    llvm::StringRef binary);
  Jobs(const Jobs &) = delete;
  // Removes the scratch directory, and prunes the cache.
  ~Jobs();

  // For a process that is about to end with no unwinding.
  static void remove_scratch();
  std::string scratch_path(size_t index, llvm::StringRef suffix) const;
  void hold(llvm::StringRef path, Bytes bytes);
  llvm::Expected<Bytes> read(llvm::StringRef path);
  llvm::Expected<Bytes> operator()(llvm::StringRef path) { return read(path); } // as a Reader

  llvm::Error run(llvm::ArrayRef<Step> steps);

  // The file at `path` becomes what the cache has for the digest, and this returns true. If the
  // cache has nothing, `keep` is set to what makes both hold the bytes.
  using Keep = std::function<llvm::Error(llvm::StringRef bytes)>;
  llvm::Expected<bool> recall(llvm::StringRef digest, const std::string &path, Keep &keep);

  void trace(llvm::StringRef verb, llvm::StringRef name, bool cached) const;

  const fs_settings &settings;
  const fs_options &options;
  const fs_sink &sink;

private:
  Jobs(const fs_settings &settings, const fs_options &options, const fs_sink &sink)
      : settings(settings), options(options), sink(sink) {}
  llvm::Error open_cache(llvm::StringRef binary);
  std::string unseal(llvm::StringRef key, llvm::StringRef path);

  struct Job {
    const Step *step;
    Needs needs = {};
    Keep keep = {};
    bool cached = false;
    std::string error = {};
  };
  llvm::Error start(Job &job);
  llvm::Error distribute(llvm::ArrayRef<Job *> jobs); // distribute.cpp

  static inline std::string scratch; // a process has one link
  std::string backend, link_digest;
  std::optional<llvm::FileCache> cache;
  llvm::CachePruningPolicy policy;
  std::mutex holding;
  llvm::StringMap<Bytes> entries; // of the cache, which `held` points into
  llvm::StringMap<Bytes> held;
  llvm::StringSet<> spilled;
};

// A split link, from the end of LLVM's thin link to the objects. docs/thinlto.md has the design.

struct SplitLink {
  struct Unit {
    std::string name;   // for messages
    std::string module; // ThinLTO bitcode, or else an optimized module
    std::string index;  // empty for the latter
  };
  std::vector<Unit> units;

  // The symbols that anything but the units names, by GUID. lld does not say.
  std::optional<llvm::DenseSet<uint64_t>> visible;
  bool exports_all = false;
  int64_t spent_bytes = 0; // of the budget
};

// Both return the paths of the objects, one for each unit.
llvm::Expected<std::vector<std::string>> compile_split(const SplitLink &link, Jobs &jobs);
// For optimized modules that need no plan.
llvm::Expected<std::vector<std::string>> compile_as_is(llvm::ArrayRef<SplitLink::Unit> units,
                                                       Jobs &jobs);

// Does the whole of a split link as lld's distributor, which is how it takes lld's backends over.
// `path` is lld's JSON file.
llvm::Error serve_lld(llvm::StringRef path, fs_settings settings, fs_options options,
                      bool exports_all, const fs_sink &sink, llvm::StringRef binary);

} // namespace funcspec

#endif
