// An edit shows in one of two ways. GNU's tools and the linkers lay a file out differently from
// LLVM's assembler. llvm-objcopy keeps the layout, so the two halves are also compared. A false
// alarm costs only the specialization of one object.
#include "plugin/fat/fat.hpp"

#include <llvm-c/Target.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/IRObjectFile.h>

#include <fnmatch.h>
#include <mutex>

using namespace llvm;
using namespace llvm::object;

namespace {

template <typename Part> StringRef name_of(const Part &part) {
  return expectedToOptional(part.getName()).value_or("");
}

bool matches(StringRef text, const char *pattern) {
  return !fnmatch(pattern, text.str().c_str(), FNM_EXTMATCH);
}

// LLVM's assembler puts its one table of strings first, and the symbol table last.
bool has_assemblers_layout(const ObjectFile &object) {
  SmallVector<SectionRef> sections(object.sections());
  return name_of(sections[1]) == ".strtab" && name_of(sections.back()).starts_with(".symtab");
}

// Whether the optimizer or the code generator may have introduced this symbol.
bool is_generated(StringRef name, const Triple &triple) {
  LibFunc function;
  return matches(name, "@(_!(Z[!G]*|_wrap_*|_real_*)|*[.$]*|mcount)") ||
         TargetLibraryInfoImpl(triple).getLibFunc(name, function) ||
         is_contained(lto::LTO::getRuntimeLibcallSymbols(triple), name);
}

// Compares the symbols of a fat object's machine code with those of its bitcode.
class Comparison {
public:
  Comparison(const ELFObjectFileBase &object, MemoryBufferRef bitcode)
      : object(object), bitcode(bitcode) {
    for (ELFSymbolRef symbol : object.symbols())
      if (symbol.getELFType() != ELF::STT_FILE && symbol.getELFType() != ELF::STT_SECTION)
        natives.try_emplace(name_of(symbol).split('@').first, symbol);
  }

  bool agree(const irsymtab::Reader &table) {
    StringSet<> known;
    bool any_missing = false;
    for (const irsymtab::Symbol &symbol : table.symbols()) {
      known.insert(symbol.getName());
      if (symbol.isFormatSpecific() || symbol.getIRName().empty()) // private, or from assembly
        continue;
      auto native = natives.find(symbol.getName());
      if (native == natives.end() ? must_be_emitted(symbol) : !agree(symbol, native->second))
        return false;
      any_missing |= native == natives.end() && symbol.isGlobal();
    }
    // The optimizer may have removed a reference, but with a new one beside it, it was renamed.
    return !any_missing || all_of(natives, [&](const auto &native) {
      return native.second.getBinding() == ELF::STB_LOCAL || known.contains(native.first()) ||
             is_generated(native.first(), object.makeTriple());
    });
  }

private:
  // Emulated thread-local variables get other names.
  static bool must_be_emitted(const irsymtab::Symbol &symbol) {
    return !symbol.isUndefined() && !symbol.isTLS() &&
           (symbol.isGlobal() ? !symbol.isWeak() : symbol.isUsed());
  }

  bool agree(const irsymtab::Symbol &symbol, ELFSymbolRef native) {
    auto flags = expectedToOptional(native.getFlags());
    auto section = expectedToOptional(native.getSection());
    if (!flags || !section)
      return false;
    bool undefined = *flags & SymbolRef::SF_Undefined;
    if (symbol.isUndefined()) // assembly may define it
      return !undefined || symbol.isWeak() == bool(*flags & SymbolRef::SF_Weak);
    if (undefined || symbol.isGlobal() != bool(*flags & SymbolRef::SF_Global) ||
        symbol.isWeak() != bool(*flags & SymbolRef::SF_Weak) ||
        (symbol.getVisibility() == GlobalValue::HiddenVisibility) !=
            bool(*flags & SymbolRef::SF_Hidden))
      return false;
    if (*section == object.section_end()) // common or absolute
      return true;
    if (symbol.getSectionName().empty())
      return matches(name_of(**section), ".?([lst])@(text|data|rodata|bss|opd)*");
    return symbol.getSectionName() == name_of(**section) &&
           (symbol.isExecutable() || has_its_initial_value(symbol, native, **section));
  }

  // A variable gets a section of its own so that --update-section can fill it in.
  bool has_its_initial_value(const irsymtab::Symbol &symbol, ELFSymbolRef native,
                             SectionRef section) {
    if (!module)
      module = expectedToOptional(getLazyBitcodeModule(bitcode, context, true)).value_or(nullptr);
    GlobalVariable *variable = module ? module->getNamedGlobal(symbol.getIRName()) : nullptr;
    if (!variable || section.isBSS())
      return true;
    variable->setConstant(true); // LLVM reads only from what cannot change
    variable->setLinkage(GlobalValue::InternalLinkage);
    Constant *value = ReadByteArrayFromGlobal(variable, 0);
    if (!value) // it holds an address, or is large
      value = variable->getInitializer();
    StringRef bytes = expectedToOptional(section.getContents()).value_or("");
    bytes = bytes.substr(expectedToOptional(native.getValue()).value_or(0), native.getSize());
    if (const auto *array = dyn_cast<ConstantDataArray>(value); array && array->isString())
      return array->getAsString() == bytes;
    return !value->isNullValue() || bytes.find_first_not_of('\0') == StringRef::npos;
  }

  const ELFObjectFileBase &object;
  MemoryBufferRef bitcode;
  StringMap<ELFSymbolRef> natives;
  LLVMContext context;
  std::unique_ptr<Module> module; // read when it is first needed
};

} // namespace

std::optional<MemoryBufferRef> funcspec::bitcode_of_fat_object(MemoryBufferRef file) {
  if (identify_magic(file.getBuffer()) != file_magic::elf_relocatable)
    return std::nullopt;
  auto opened = expectedToOptional(ObjectFile::createELFObjectFile(file));
  if (!opened)
    return std::nullopt;
  const auto &object = cast<ELFObjectFileBase>(**opened);
  // What -fembed-bitcode writes, .llvmbc, is not meant for LTO.
  auto section =
      find_if(object.sections(), [](SectionRef it) { return name_of(it) == ".llvm.lto"; });
  if (section == object.section_end())
    return std::nullopt;
  // With -fno-integrated-as, the section has another type and the file has GNU's layout.
  if (ELFSectionRef(*section).getType() == ELF::SHT_LLVM_LTO && !has_assemblers_layout(object))
    return std::nullopt;
  MemoryBufferRef bitcode(expectedToOptional(section->getContents()).value_or(""),
                          file.getBufferIdentifier());
  // The table of an older LLVM is made anew, and its assembly can be read only with its target.
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmParsers();
  });
  // Bitcode that cannot be read is passed on, to be reported as any other would be.
  auto table = expectedToOptional(readIRSymtab(bitcode));
  if (table && !Comparison(object, bitcode).agree(table->TheReader))
    return std::nullopt;
  return bitcode;
}
