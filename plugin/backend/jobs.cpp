// The cache is LLVM's. It renames each entry into place whole and maps what it finds, so links that
// run side by side, are killed or prune it cannot harm one another. It does not sync, though,
// and a disk can fail. So each entry ends in a checksum.
#include "plugin/backend/jobs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <atomic>
#include <llvm/Support/xxhash.h>

using namespace llvm;
using namespace funcspec;

namespace {

constexpr size_t checksum_bytes = sizeof(uint64_t);

// The checksum covers the key too, so one entry cannot pass for another.
std::string checksum_of(StringRef key, StringRef bytes) {
  std::string checksum(checksum_bytes, 0);
  support::endian::write64le(checksum.data(), xxh3_64bits(key) ^ xxh3_64bits(bytes));
  return checksum;
}

} // namespace

Expected<std::unique_ptr<Jobs>> Jobs::open(const fs_settings &settings, const fs_options &options,
                                           const fs_sink &sink, StringRef binary) {
  std::unique_ptr<Jobs> jobs(new Jobs(settings, options, sink));
  SmallString<0> path;
  if (std::error_code code = sys::fs::real_path(binary, path))
    return createFileError(binary, code);
  jobs->backend =
      (sys::path::parent_path(sys::path::parent_path(path)) + "/bin/funcspec-backend").str();
  if (options.cache_directory)
    FS_TRY(jobs->open_cache(path));

  // Other machines are likelier to see the output's directory than this one's TMPDIR.
  SmallString<0> parent(sys::path::parent_path(settings.output));
  if (!options.distributor)
    sys::path::system_temp_directory(/*ErasedOnReboot=*/true, parent);
  else if (parent.empty())
    parent = ".";
  std::string pattern = (parent + "/funcspec-lto-XXXXXX").str();
  if (!mkdtemp(pattern.data()))
    return fault("cannot make a directory in " + parent + ": " + strerror(errno) +
                 (options.distributor ? "" : "; set TMPDIR to a writable directory with room"));
  scratch = pattern;
  return jobs;
}

Error Jobs::open_cache(StringRef binary) {
  StringRef rule = options.cache_policy ? options.cache_policy : "";
  if (Error error = parseCachePruningPolicy(rule).moveInto(policy))
    return fault("bad option 'cache-policy=" + rule + "': " + toString(std::move(error)));

  // Our own code stands for our version, which not every change raises.
  std::vector<std::string> parts = words_of(settings), files = files_of(settings);
  parts.emplace_back(LLVM_VERSION_STRING);
  files.emplace_back(binary);
  for (const std::string &path : files) {
    auto file = FS_TRY(read_file(path));
    parts.push_back(digest_of({file->getBuffer()}));
  }
  link_digest = digest_of(SmallVector<StringRef>(parts.begin(), parts.end()));

  auto found = [this](unsigned, const Twine &path, Bytes bytes) {
    std::scoped_lock lock(holding);
    entries[path.str()] = std::move(bytes);
  };
  return localCache("cache-dir", "Thin", options.cache_directory, found).moveInto(cache);
}

void Jobs::remove_scratch() {
  if (!scratch.empty())
    consumeError(errorCodeToError(sys::fs::remove_directories(std::exchange(scratch, {}))));
}

Jobs::~Jobs() {
  remove_scratch();
  if (cache)
    pruneCache(options.cache_directory, policy);
}

// The numbers have one width because LLVM imports in order of path.
std::string Jobs::scratch_path(size_t index, StringRef suffix) const {
  return formatv("{0}/{1,0+6}.{2}", scratch, index, suffix);
}

void Jobs::hold(StringRef path, Bytes bytes) {
  std::scoped_lock lock(holding);
  held[path] = std::move(bytes);
  spilled.erase(path);
}

Expected<Bytes> Jobs::read(StringRef path) {
  std::unique_lock lock(holding);
  if (auto found = held.find(path); found != held.end())
    return MemoryBuffer::getMemBuffer(found->second->getMemBufferRef(), false);
  lock.unlock();
  return read_file(path);
}

// Holds what the cache has just delivered for `path`. If that is damaged, returns its file.
std::string Jobs::unseal(StringRef key, StringRef path) {
  std::unique_lock lock(holding);
  MemoryBufferRef entry = *entries[path];
  lock.unlock();
  StringRef whole = entry.getBuffer(),
            bytes = whole.drop_back(std::min(whole.size(), checksum_bytes));
  if (whole.substr(bytes.size()) != checksum_of(key, bytes))
    return entry.getBufferIdentifier().str();
  hold(path, MemoryBuffer::getMemBuffer(bytes, entry.getBufferIdentifier(), false));
  return "";
}

Expected<bool> Jobs::recall(StringRef digest, const std::string &path, Keep &keep) {
  keep = [path](StringRef bytes) { return write_file(path, bytes); };
  if (!cache || digest.empty())
    return false;
  std::string key = digest_of({link_digest, digest});
  FileCache &look_up = *cache;
  AddStreamFn open_entry;
  // A damaged entry that cannot be removed costs only the caching of this step.
  for (int attempt = 0; attempt < 2 && !open_entry; attempt++) {
    open_entry = FS_TRY(look_up(0, key, path));
    std::string damaged = open_entry ? "" : unseal(key, path);
    if (!open_entry && damaged.empty())
      return true;
    if (!open_entry && sys::fs::remove(damaged))
      break;
  }
  if (open_entry)
    keep = [this, open_entry, key, path](StringRef bytes) -> Error {
      auto entry = FS_TRY(open_entry(0, path));
      FS_TRY(write_entry(std::move(entry), {bytes, checksum_of(key, bytes)}));
      return unseal(key, path).empty() ? Error::success() : write_file(path, bytes);
    };
  return false;
}

void Jobs::trace(StringRef verb, StringRef name, bool cached) const {
  if (options.dump & FS_DUMP_JOBS)
    errs() << (cached ? "reused " : "ran ") << verb << " " << name << "\n";
}

Error Jobs::start(Job &job) {
  job.needs = FS_TRY(needs_of(*job.step, settings, *this));
  job.cached = FS_TRY(recall(job.needs.digest, job.step->output, job.keep));
  if (job.cached || options.distributor)
    return Error::success();
  auto bytes = perform(*job.step, settings, *this, sink);
  return bytes ? job.keep(*bytes) : bytes.takeError();
}

Error Jobs::run(ArrayRef<Step> steps) {
  std::vector<Job> jobs;
  std::vector<std::pair<size_t, size_t>>
      largest_first; // so that no thread ends long after the rest
  for (const Step &step : steps) {
    auto module = FS_TRY(read(step.module));
    largest_first.emplace_back(module->getBufferSize(), jobs.size());
    jobs.push_back({&step});
  }
  sort(largest_first, std::greater());

  std::atomic<bool> failed = false;
  DefaultThreadPool pool(heavyweight_hardware_concurrency(std::max(options.jobs, 0)));
  for (auto [size, index] : largest_first)
    pool.async([&, &job = jobs[index]] {
      if (Error error = failed ? Error::success() : start(job)) {
        job.error = toString(std::move(error));
        failed = true;
      }
    });
  pool.wait();

  std::vector<Job *> left;
  for (Job &job : jobs) {
    if (!job.error.empty())
      return fault(job.step->name + ": " + job.error);
    if (!job.cached && options.distributor)
      left.push_back(&job);
  }
  for (const Job &job : jobs)
    trace(job.step->verb(), job.step->name, job.cached);
  return left.empty() ? Error::success() : distribute(left);
}
