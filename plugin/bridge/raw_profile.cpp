#include "plugin/bridge/bridge.h"

#include <llvm/ProfileData/InstrProf.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace {

// A ValueProfData, as 32-bit words, with a ValueProfRecord of no values for each kind of site.
void add_empty_lists(std::vector<uint32_t> &words, ArrayRef<uint16_t> sites) {
  size_t start = words.size();
  for (uint32_t kind = 0; kind < sites.size(); kind++) {
    if (!sites[kind])
      continue;
    words.resize(std::max(words.size(), start + 2));
    words.insert(words.end(), {kind, sites[kind]});
    words.resize(words.size() + alignTo(sites[kind], sizeof(uint64_t)) / sizeof(uint32_t));
    words[start] = uint32_t((words.size() - start) * sizeof(uint32_t));
    words[start + 1]++;
  }
}

template <class Pointer> bool list_sites(StringRef file, std::vector<uint32_t> &words) {
  using Function = RawInstrProf::ProfileData<Pointer>;
  const auto *header = reinterpret_cast<const RawInstrProf::Header *>(file.data());
  if (file.size() < sizeof *header || header->Magic != RawInstrProf::getMagic<Pointer>() ||
      GET_VERSION(header->Version) != RawInstrProf::Version)
    return false;
  StringRef functions = file.substr(sizeof *header).substr(header->BinaryIdsSize);
  if (header->NumData > functions.size() / sizeof(Function))
    return false;
  for (const Function &function :
       ArrayRef(reinterpret_cast<const Function *>(functions.data()), header->NumData))
    add_empty_lists(words, function.NumValueSites);
  return true;
}

} // namespace

bool fs_complete_continuous_profile(const char *path) {
  auto file = MemoryBuffer::getFile(path);
  std::vector<uint32_t> words;
  if (!file || !(list_sites<uint64_t>((*file)->getBuffer(), words) ||
                 list_sites<uint32_t>((*file)->getBuffer(), words)))
    return false;
  std::error_code error;
  raw_fd_ostream out(path, error, sys::fs::OF_Append);
  if (error)
    return false;
  out.write(reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint32_t));
  out.close();
  bool written = !out.has_error();
  out.clear_error();
  return written;
}
