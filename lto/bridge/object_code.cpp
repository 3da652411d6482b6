#include "lto/bridge/object_code.h"
#include "lto/bridge/generate.hpp"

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

static void read(const object::ObjectFile &file, fs_code_reader reader) {
  for (const object::SectionRef &section : file.sections()) {
    if (section.isText())
      reader.section(reader.context, section.getSize(), section.getAlignment().value());
    for (const object::RelocationRef &relocation : section.relocations())
      if (reader.call && is_call(file.getArch(), relocation.getType()) &&
          relocation.getSymbol() != file.symbol_end() &&
          (expectedToOptional(relocation.getSymbol()->getFlags()).value_or(0) &
           object::SymbolRef::SF_Global)) {
        StringRef name = expectedToOptional(relocation.getSymbol()->getName()).value_or("");
        reader.call(reader.context, name.data(), name.size());
      }
  }
}

bool fs_llvm_read_compiled(LLVMModuleRef module, LLVMTargetMachineRef machine,
                           bool (*prepare)(LLVMModuleRef, LLVMTargetMachineRef),
                           fs_code_reader reader) {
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
    read(*compiled.object, reader);
  return compiled.object != nullptr;
}
