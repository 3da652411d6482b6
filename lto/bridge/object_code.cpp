#include "lto/bridge/object_code.h"
#include "lto/bridge/generate.hpp"
#include "lto/bridge/values.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

static bool is_call(Triple::ArchType architecture, uint64_t type) {
  switch (architecture) {
  case Triple::x86_64:
    return type == ELF::R_X86_64_PLT32;
  case Triple::x86:
    return type == ELF::R_386_PLT32;
  case Triple::aarch64:
    return type == ELF::R_AARCH64_CALL26 || type == ELF::R_AARCH64_JUMP26;
  case Triple::arm:
    return type == ELF::R_ARM_CALL || type == ELF::R_ARM_JUMP24 || type == ELF::R_ARM_THM_CALL ||
           type == ELF::R_ARM_THM_JUMP24;
  case Triple::riscv32:
  case Triple::riscv64:
    return type == ELF::R_RISCV_CALL_PLT;
  default:
    return false;
  }
}

void funcspec::read_code(const object::ObjectFile &file, fs_llvm_code_reader reader,
                         function_ref<const GlobalValue *(StringRef symbol)> global_of) {
  for (const object::SectionRef &section : file.sections()) {
    if (section.isText() && section.getSize())
      reader.section(reader.context, int64_t(section.getSize()),
                     int64_t(section.getAlignment().value()));
    auto relocated = expectedToOptional(section.getRelocatedSection());
    if (!reader.relocation || !relocated || *relocated == file.section_end() ||
        !(*relocated)->isText())
      continue;
    for (const object::RelocationRef &relocation : section.relocations()) {
      object::symbol_iterator symbol = relocation.getSymbol();
      std::string name;
      if (symbol != file.symbol_end() &&
          (expectedToOptional(symbol->getFlags()).value_or(0) & object::SymbolRef::SF_Global))
        name = expectedToOptional(symbol->getName()).value_or("");
      reader.relocation(reader.context,
                        {relocation.getType(), is_call(file.getArch(), relocation.getType()),
                         name.empty() ? nullptr : name.c_str(),
                         name.empty() ? nullptr : wrap(global_of(name))});
    }
  }
}

bool fs_llvm_read_object(const char *bytes, size_t size, fs_llvm_code_reader reader) {
  auto file = expectedToOptional(object::ObjectFile::createObjectFile({{bytes, size}, "object"}));
  if (file)
    funcspec::read_code(**file, reader, [](StringRef) { return nullptr; });
  return file.has_value();
}

bool fs_llvm_read_compiled(LLVMModuleRef module, LLVMTargetMachineRef machine,
                           bool (*prepare)(LLVMModuleRef, LLVMTargetMachineRef),
                           fs_llvm_code_reader reader) {
  SmallString<0> bitcode;
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(*unwrap(module), stream, /*ShouldPreserveUseListOrder=*/true);
  LLVMContext context;
  auto copy = expectedToOptional(parseBitcodeFile({bitcode, "copy"}, context));
  if (!copy)
    return false;
  prepare(wrap(copy->get()), machine);
  StripDebugInfo(**copy);
  funcspec::Compiled compiled(*reinterpret_cast<TargetMachine *>(machine), **copy);
  if (compiled.object)
    funcspec::read_code(*compiled.object, reader, [&](StringRef symbol) {
      return cast_or_null<GlobalValue>(
          unwrap(fs_llvm_assembly_global(module, symbol.data(), symbol.size())));
    });
  return compiled.object != nullptr;
}
