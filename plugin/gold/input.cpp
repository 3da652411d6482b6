// One file that the linker offers: what it is, its symbols, and the two edits that bitcode may
// need before it is merged. llvm::lto::LTO takes only serialized modules, so an edit reads the
// bitcode and writes it anew.
#include "plugin/gold/input.hpp"

#include "lto/split/container.hpp"
#include "plugin/fat/fat.hpp"

#include <llvm/Analysis/ModuleSummaryAnalysis.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>

using namespace llvm;

namespace {

// A damaged object counts as native, and the linker reports it.
void classify_object(Input &input) {
  if (auto bitcode = funcspec::bitcode_of_fat_object(*input.storage)) {
    input.kind = FS_INPUT_BITCODE;
    input.bitcode = *bitcode;
    return;
  }
  auto object = expectedToOptional(object::ObjectFile::createELFObjectFile(*input.storage));
  if (!object)
    return;
  for (const object::SectionRef &section : (*object)->sections())
    if (expectedToOptional(section.getName()).value_or("").starts_with(".gnu.lto_"))
      input.kind = FS_INPUT_GCC_FAT;
  auto marks_slim = [](const object::SymbolRef &symbol) {
    return expectedToOptional(symbol.getName()) == "__gnu_lto_slim";
  };
  if (input.kind == FS_INPUT_GCC_FAT && any_of((*object)->symbols(), marks_slim))
    input.kind = FS_INPUT_GCC_SLIM;
}

void classify(Input &input) {
  file_magic magic = identify_magic(input.storage->getBuffer());
  if (magic == file_magic::bitcode) {
    input.kind = FS_INPUT_BITCODE;
    input.bitcode = *input.storage;
  } else if (magic == file_magic::elf_relocatable) {
    classify_object(input);
  }
}

Error read_symbols(Input &input) {
  return lto::InputFile::create(input.bitcode).moveInto(input.file);
}

// Gives a module the flags of full LTO, which must agree across the program.
void mark_full(Module &module) {
  Type *word = Type::getInt32Ty(module.getContext());
  module.setModuleFlag(Module::Error, "ThinLTO", ConstantInt::get(word, 0));
  module.setModuleFlag(Module::Error, "EnableSplitLTOUnit", ConstantInt::get(word, 1));
  if (module.getModuleFlag("UnifiedLTO"))
    module.setModuleFlag(Module::Error, "UnifiedLTO", ConstantInt::get(word, 0));
  // This tells CFI of functions in other ThinLTO modules, which are about to be in this one.
  if (NamedMDNode *elsewhere = module.getNamedMetadata("cfi.functions"))
    module.eraseNamedMetadata(elsewhere);
}

// Writes the input again. A split LTO unit is two modules in one file.
Error rewrite(Input &input, function_ref<void(Module &)> edit) {
  auto parts = FS_TRY(getBitcodeModuleList(input.bitcode));
  LLVMContext context;
  std::vector<std::unique_ptr<Module>> modules; // the writer reads them until its last table
  SmallVector<char, 0> bytes;
  {
    BitcodeWriter writer(bytes);
    for (BitcodeModule &part : parts) {
      BitcodeLTOInfo info = FS_TRY(part.getLTOInfo());
      auto parsed = FS_TRY(part.parseModule(context));
      Module &module = *modules.emplace_back(std::move(parsed));
      edit(module);
      // With its summary a module is merged in command-line order, and without its dead code.
      ProfileSummaryInfo profile(module);
      ModuleSummaryIndex summary = buildModuleSummaryIndex(module, nullptr, &profile);
      writer.writeModule(module, /*ShouldPreserveUseListOrder=*/true,
                         info.HasSummary ? &summary : nullptr, /*GenerateHash=*/info.IsThinLTO);
    }
    writer.writeSymtab();
    writer.writeStrtab();
  }
  input.storage = std::make_unique<SmallVectorMemoryBuffer>(std::move(bytes), input.name, false);
  input.bitcode = *input.storage;
  return read_symbols(input);
}

void redirect(Module &module, StringRef from, const std::string &to) {
  GlobalValue *reference = module.getNamedValue(from);
  if (!reference) // an asm label
    reference = module.getNamedValue(("\1" + from).str());
  if (!reference || !reference->isDeclarationForLinker())
    return;
  convertToDeclaration(*reference); // a body kept for inlining is not the new symbol's
  if (GlobalValue *target = module.getNamedValue(to)) {
    reference->replaceAllUsesWith(target);
    reference->eraseFromParent();
  } else {
    reference->setName(to);
  }
}

ld_plugin_symbol_kind kind_of(const lto::InputFile::Symbol &symbol) {
  if (symbol.isUndefined())
    return symbol.isWeak() ? LDPK_WEAKUNDEF : LDPK_UNDEF;
  if (symbol.isCommon())
    return LDPK_COMMON;
  return symbol.isWeak() ? LDPK_WEAKDEF : LDPK_DEF;
}

ld_plugin_symbol_visibility visibility_of(const lto::InputFile::Symbol &symbol) {
  if (symbol.getVisibility() == GlobalValue::HiddenVisibility)
    return LDPV_HIDDEN;
  return symbol.getVisibility() == GlobalValue::ProtectedVisibility ? LDPV_PROTECTED : LDPV_DEFAULT;
}

Error wrap_references(Input &input, ArrayRef<const char *> wraps) {
  // A split unit refers from one of its modules to what the other defines.
  std::vector<std::string> undefined, defined;
  for (const lto::InputFile::Symbol &symbol : input.file->symbols())
    if (is_contained(wraps, symbol.getName()))
      (symbol.isUndefined() ? undefined : defined).push_back(symbol.getName().str());
  erase_if(undefined, [&](const std::string &name) { return is_contained(defined, name); });
  auto edit = [&](Module &module) {
    for (const std::string &name : undefined)
      redirect(module, name, FS_WRAP_PREFIX + name);
  };
  return undefined.empty() ? Error::success() : rewrite(input, edit);
}

void list_symbols(Input &input) {
  input.symbol_count = input.file->symbols().size();
  input.symbols = input.memory.Allocate<fs_symbol>(input.symbol_count);
  input.declared = input.memory.Allocate<ld_plugin_symbol>(input.symbol_count);
  for (auto [index, symbol] : enumerate(input.file->symbols())) {
    ld_plugin_symbol &declared = input.declared[index] = {};
    declared.name = input.save(symbol.getName());
    declared.def = kind_of(symbol);
    declared.visibility = visibility_of(symbol);
    declared.size = symbol.isCommon() ? symbol.getCommonSize() : 0;
    if (symbol.getComdatIndex() >= 0) {
      auto [group, selection] = input.file->getComdatTable()[symbol.getComdatIndex()];
      declared.comdat_key = selection == Comdat::NoDeduplicate ? nullptr : input.save(group);
    }
    input.symbols[index] = {
        &declared, input.save(symbol.getSectionName()), symbol.canBeOmittedFromSymbolTable(), {}};
  }
}

} // namespace

bool fs_input_check(const fs_input &input, Error error, const fs_sink *sink) {
  if (!error)
    return true;
  fs_say(sink, FS_ERROR,
         "%s: cannot use this bitcode: %s; compile it again, with LLVM %d or older and the "
         "options of the other inputs",
         input.name, toString(std::move(error)).c_str(), LLVM_VERSION_MAJOR);
  return false;
}

Error fs_input_make_full(Input &input) {
  // Of a split unit's two modules, the first is the thin one.
  auto parts = FS_TRY(getBitcodeModuleList(input.bitcode));
  BitcodeLTOInfo info = FS_TRY(parts.front().getLTOInfo());
  if (!info.IsThinLTO && !info.UnifiedLTO)
    return Error::success();

  std::unique_ptr<MemoryBuffer> old_storage = std::exchange(input.storage, nullptr);
  std::unique_ptr<lto::InputFile> old_file = std::exchange(input.file, nullptr);
  FS_TRY(rewrite(input, mark_full));
  auto same_name = [](const auto &a, const auto &b) { return a.getName() == b.getName(); };
  if (!equal(old_file->symbols(), input.file->symbols(), same_name))
    return createStringError("its symbol table does not match its contents");
  return Error::success();
}

Expected<bool> fs_input_take_thin(Input &input, StringRef path) {
  if (fs_input_thin_instructions(&input, false) < 0)
    return false;
  // A step would find this out only later, and could not name the remedy.
  FS_TRY(getBitcodeProducerString(input.bitcode).takeError());
  input.bitcode = {input.bitcode.getBuffer(), input.save(path)};
  FS_TRY(read_symbols(input));
  return true;
}

int64_t fs_input_thin_instructions(const fs_input *input, bool count) {
  // Damage is reported when the input is added.
  auto parts = expectedToOptional(getBitcodeModuleList(static_cast<const Input *>(input)->bitcode));
  auto info =
      parts && !parts->empty() ? expectedToOptional(parts->front().getLTOInfo()) : std::nullopt;
  if (!info || !(info->IsThinLTO || info->UnifiedLTO))
    return -1;
  auto index = count ? expectedToOptional(parts->front().getSummary()) : std::nullopt;
  int64_t instructions = 0;
  if (index)
    for (const auto &entry : **index)
      for (const auto &summary : (*index)->getValueInfo(entry).getSummaryList())
        if (const auto *function = dyn_cast<FunctionSummary>(summary.get()))
          instructions += function->instCount();
  return instructions;
}

void fs_input_inspect(const fs_input *input, void (*look)(void *, LLVMModuleRef, bool thin),
                      void *context) {
  // Damage and warnings are reported when the input is added.
  auto parts = expectedToOptional(getBitcodeModuleList(static_cast<const Input *>(input)->bitcode));
  for (BitcodeModule &part : parts.value_or(std::vector<BitcodeModule>())) {
    LLVMContext owner;
    owner.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
    auto info = expectedToOptional(part.getLTOInfo());
    auto module = expectedToOptional(part.parseModule(owner));
    if (info && module)
      look(context, wrap(module->get()), info->IsThinLTO);
  }
}

fs_input *fs_input_open(const ld_plugin_input_file *file, fs_words wraps, const fs_sink *sink) {
  auto input = std::make_unique<Input>();
  input->handle = file->handle;
  input->name =
      input->save(file->offset ? file->name + ("(member at offset " + Twine(file->offset)) + ")"
                               : Twine(file->name));

  // A mapping of our own: the linkers disagree on how long their views and descriptors last.
  auto storage =
      MemoryBuffer::getOpenFileSlice(file->fd, input->name, file->filesize, file->offset);
  if (!storage) {
    fs_say(sink, FS_ERROR, "cannot read %s: %s", input->name, storage.getError().message().c_str());
    return nullptr;
  }
  input->storage = std::move(*storage);
  classify(*input);
  if (input->kind != FS_INPUT_BITCODE)
    return input.release();
  if (!fs_input_check(*input, read_symbols(*input), sink) ||
      !fs_input_check(*input, wrap_references(*input, {wraps.at, wraps.count}), sink))
    return nullptr;
  list_symbols(*input);
  input->title = file->offset
                     ? input->save(file->name + ("(" + input->file->getSourceFileName()) + ")")
                     : input->name;
  input->bytes = input->bitcode.getBufferStart();
  input->size = input->bitcode.getBufferSize();
  return input.release();
}

void fs_input_free(fs_input *input) {
  delete static_cast<Input *>(input);
}
