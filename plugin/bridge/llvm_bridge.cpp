#include "plugin/bridge/llvm_bridge.h"

#include "plugin/fat/fat.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstring>

using namespace llvm;

namespace {

using member_visitor = function_ref<void(const char *, StringRef)>;

char *message_of(Error error) {
  return error ? strdup(toString(std::move(error)).c_str()) : nullptr;
}

Error visit_child(const object::Archive::Child &child, member_visitor visit) {
  Expected<StringRef> name = child.getName();
  if (!name)
    return name.takeError();
  Expected<StringRef> contents = child.getBuffer();
  if (!contents)
    return contents.takeError();
  visit(name->str().c_str(), *contents);
  return Error::success();
}

Error visit_members(const char *path, member_visitor visit) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return errorCodeToError(file.getError());
  if (identify_magic((*file)->getBuffer()) != file_magic::archive) {
    visit(nullptr, (*file)->getBuffer());
    return Error::success();
  }
  auto archive = object::Archive::create(**file);
  if (!archive)
    return archive.takeError();
  Error walk = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(walk))
    if (Error error = visit_child(child, visit))
      return joinErrors(std::move(walk), std::move(error));
  return walk;
}

Error read_native(fs_bytes bytes, const fs_native_visitor &visitor) {
  /* A member of an archive may sit at any even address, and ELF's reader wants more. */
  auto aligned = MemoryBuffer::getMemBufferCopy({bytes.data, bytes.size});
  auto opened = object::ObjectFile::createObjectFile(*aligned);
  if (!opened)
    return opened.takeError();
  const object::ObjectFile &file = **opened;
  if (visitor.header)
    visitor.header(visitor.context, Triple::getArchTypeName(file.getArch()).str().c_str(),
                   file.isRelocatableObject());
  for (const object::SectionRef &section : file.sections()) {
    Expected<StringRef> name = section.getName();
    if (!name)
      return name.takeError();
    visitor.section(visitor.context, name->str().c_str(), section.getSize(), section.isText());
  }
  for (const object::SymbolRef &symbol : file.symbols()) {
    Expected<uint32_t> flags = symbol.getFlags();
    if (!flags)
      return flags.takeError();
    Expected<StringRef> name = symbol.getName();
    if (!name)
      return name.takeError();
    if (visitor.global && (*flags & object::SymbolRef::SF_Global))
      visitor.global(visitor.context, name->str().c_str(),
                     !(*flags & object::SymbolRef::SF_Undefined),
                     *flags & object::SymbolRef::SF_Weak);
  }
  return Error::success();
}

} // namespace

char *fs_each_member(const char *path, void (*visit)(void *, const char *, fs_bytes),
                     void *context) {
  return message_of(visit_members(path, [&](const char *name, StringRef contents) {
    visit(context, name, {contents.data(), contents.size()});
  }));
}

bool fs_is_bitcode(fs_bytes bytes) {
  return identify_magic(StringRef(bytes.data, bytes.size)) == file_magic::bitcode;
}

bool fs_is_fat_object(fs_bytes bytes) {
  return funcspec::bitcode_of_fat_object({{bytes.data, bytes.size}, ""}).has_value();
}

char *fs_read_native(fs_bytes bytes, const fs_native_visitor *visitor) {
  return message_of(read_native(bytes, *visitor));
}

char *fs_llvm_demangle(const char *symbol) {
  return strdup(demangle(symbol).c_str());
}
