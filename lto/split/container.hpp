// What the C++ of a split link has in common: errors, and the form of its files.
#ifndef FUNCSPEC_SPLIT_CONTAINER_HPP
#define FUNCSPEC_SPLIT_CONTAINER_HPP

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MathExtras.h>

#include <string>
#include <vector>

namespace funcspec {

// A file is several byte strings as one. Each part is aligned for any use.
inline void add_part(std::string &whole, llvm::StringRef part) {
  char size[sizeof(uint64_t)];
  llvm::support::endian::write64le(size, part.size());
  whole.append(size, sizeof size).append(part.begin(), part.end());
  whole.resize(llvm::alignTo(whole.size(), sizeof size));
}

inline std::string join_parts(llvm::ArrayRef<llvm::StringRef> parts) {
  std::string whole;
  for (llvm::StringRef part : parts)
    add_part(whole, part);
  return whole;
}

// Nothing unless `whole` is parts from end to end.
inline std::vector<llvm::StringRef> parts_of(llvm::StringRef whole) {
  std::vector<llvm::StringRef> parts;
  while (!whole.empty()) {
    uint64_t size =
        whole.size() < sizeof size ? UINT64_MAX : llvm::support::endian::read64le(whole.data());
    whole = whole.substr(sizeof size);
    if (size > whole.size())
      return {};
    parts.push_back(whole.take_front(size));
    whole = whole.substr(llvm::alignTo(size, sizeof size));
  }
  return parts;
}

inline llvm::Error fault(const llvm::Twine &message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

inline llvm::Error error_of(llvm::Error &result) {
  return std::move(result);
}
inline void content_of(llvm::Error &) {}
template <typename T> llvm::Error error_of(llvm::Expected<T> &result) {
  return result.takeError();
}
template <typename T> T content_of(llvm::Expected<T> &result) {
  return std::move(*result);
}

// Returns from the calling function if an Error or Expected has failed, and else gives its value.
#define FS_TRY(...)                                                                                \
  ({                                                                                               \
    auto result_ = (__VA_ARGS__);                                                                  \
    if (llvm::Error error_ = funcspec::error_of(result_))                                          \
      return error_;                                                                               \
    funcspec::content_of(result_);                                                                 \
  })

} // namespace funcspec

#endif
