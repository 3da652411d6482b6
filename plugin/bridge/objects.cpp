#include "plugin/bridge/bridge.h"
#include "plugin/fat/fat.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/IRObjectFile.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;
using namespace llvm::object;

namespace {

struct Description : fs_object {
  BumpPtrAllocator memory;
  std::vector<fs_global> symbols;

  const char *save(const Twine &text) { return StringSaver(memory).save(text).data(); }

  Error read_sections(const ObjectFile &file) {
    target = save(Triple::getArchTypeName(file.getArch()));
    linked = !file.isRelocatableObject();
    for (const SectionRef &section : file.sections()) {
      Expected<StringRef> name = section.getName();
      if (!name)
        return name.takeError();
      has_llvm_lto |= *name == ".llvm.lto";
      has_gcc_lto |= name->starts_with(".gnu.lto_");
      code_bytes += section.isText() ? int64_t(section.getSize()) : 0;
    }
    return Error::success();
  }

  Error read_symbols(const SymbolicFile &file) {
    for (const BasicSymbolRef &symbol : file.symbols()) {
      Expected<uint32_t> flags = symbol.getFlags();
      std::string name;
      raw_string_ostream stream(name);
      if (Error error = joinErrors(flags.takeError(), symbol.printName(stream)))
        return error;
      if (*flags & SymbolRef::SF_Global && !(*flags & SymbolRef::SF_FormatSpecific))
        symbols.push_back(
            {save(name), !(*flags & SymbolRef::SF_Undefined), bool(*flags & SymbolRef::SF_Weak)});
    }
    globals = symbols.data();
    global_count = symbols.size();
    return Error::success();
  }

  Error read(StringRef bytes) {
    // A member of an archive may sit at any even address, and ELF's reader wants more.
    auto aligned = MemoryBuffer::getMemBufferCopy(bytes);
    std::optional<MemoryBufferRef> inner = funcspec::bitcode_of_fat_object(*aligned);
    fat = inner.has_value();
    bitcode = fat || identify_magic(bytes) == file_magic::bitcode;
    if (!bitcode) {
      auto file = ObjectFile::createObjectFile(*aligned);
      return file ? joinErrors(read_sections(**file), read_symbols(**file)) : file.takeError();
    }
    LLVMContext context;
    auto file = IRObjectFile::create(inner.value_or(*aligned), context);
    if (!file)
      return file.takeError();
    target = save((*file)->getTargetTriple());
    // Of a split unit's two modules, the first is the thin one.
    auto info = expectedToOptional(
        cantFail(getBitcodeModuleList(inner.value_or(*aligned)))[0].getLTOInfo());
    thin = info && info->IsThinLTO;
    return read_symbols(**file);
  }
};

using Visitor = function_ref<void(const char *member, Expected<StringRef> bytes)>;

Error visit_members(const char *path, Visitor visit) {
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    return errorCodeToError(file.getError());
  if (identify_magic((*file)->getBuffer()) != file_magic::archive) {
    visit(nullptr, (*file)->getBuffer());
    return Error::success();
  }
  auto archive = Archive::create(**file);
  if (!archive)
    return archive.takeError();
  Error damage = Error::success();
  for (const Archive::Child &child : (*archive)->children(damage)) {
    Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return joinErrors(std::move(damage), member.takeError());
    visit(member->getBufferIdentifier().str().c_str(), member->getBuffer());
  }
  return damage;
}

} // namespace

void fs_each_object(const char *path, void (*visit)(void *, const fs_object *), void *context) {
  InitializeAllTargetInfos(); // bitcode's assembly may define symbols
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  auto describe = [&](const char *member, Expected<StringRef> bytes) {
    Description object = {};
    object.member = member;
    if (Error error = bytes ? object.read(*bytes) : bytes.takeError())
      object.error = object.save(toString(std::move(error)));
    visit(context, &object);
  };
  if (Error error = visit_members(path, describe))
    describe(nullptr, std::move(error));
}

char *fs_llvm_demangle(const char *symbol) {
  return strdup(demangle(symbol).c_str());
}
