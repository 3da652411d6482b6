// funcspec-fat.so, which ld.funcspec preloads into lld and mold. gold and bfd offer every object to
// the plugin, but these two decide for themselves what is bitcode. This makes them decide as
// fat.hpp does. They still find and name their inputs, and no file is copied.
#include "plugin/fat/fat.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>

#include <cerrno>
#include <cstring>
#include <sys/mman.h>

using namespace llvm;

#define EXPORT [[gnu::visibility("default")]]

namespace {

bool in_mold;

[[gnu::constructor]] void start() {
  in_mold = strstr(program_invocation_short_name, "mold");
  // mold runs itself again, and needs us there. Other children are spared: we are last on the list.
  if (const char *list = getenv("LD_PRELOAD"); list && !in_mold)
    setenv("LD_PRELOAD", StringRef(list).rsplit(':').first.str().c_str(), 1);
}

void mark_as_bitcode(MemoryBufferRef file) {
  static constexpr char magic[] = {'B', 'C', '\xC0', '\xDE'};
  if (funcspec::bitcode_of_fat_object(file))
    memcpy(const_cast<char *>(file.getBufferStart()), magic, sizeof magic);
}

// mold maps the members of a thin archive one by one, and reports any damage itself.
void mark_fat_objects(MemoryBufferRef file) {
  if (!file.getBuffer().starts_with(object::ArchiveMagic))
    return mark_as_bitcode(file);
  auto archive = expectedToOptional(object::Archive::create(file));
  if (!archive)
    return;
  Error damage = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(damage))
    if (auto member = expectedToOptional(child.getMemoryBufferRef()))
      mark_as_bitcode(*member);
  consumeError(std::move(damage));
}

} // namespace

// mold offers the plugin only files that begin like bitcode. It makes a private, writable mapping
// of each input, and there a fat object is made to begin so. The plugin then reads the real file.
// A mold that maps files in another way links the machine code.
extern "C" EXPORT void *mmap(void *addr, size_t len, int prot, int flags, int fd,
                             off_t offset) noexcept {
  void *data = mmap64(addr, len, prot, flags, fd, offset);
  if (in_mold && data != MAP_FAILED && flags == MAP_PRIVATE && (prot & PROT_WRITE) && !offset)
    mark_fat_objects({{static_cast<const char *>(data), len}, ""});
  return data;
}

// This takes the place of IRObjectFile::findBitcodeInMemBuffer, which lld calls for each object.
EXPORT Expected<MemoryBufferRef> find_bitcode(MemoryBufferRef file) __asm__(
    "_ZN4llvm6object12IRObjectFile22findBitcodeInMemBufferENS_15MemoryBufferRefE");

Expected<MemoryBufferRef> find_bitcode(MemoryBufferRef file) {
  if (identify_magic(file.getBuffer()) == file_magic::bitcode)
    return file;
  if (auto bitcode = funcspec::bitcode_of_fat_object(file))
    return *bitcode;
  return errorCodeToError(object::object_error::bitcode_section_not_found);
}
