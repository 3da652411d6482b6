// Together the steps are LLVM's ThinLTO backend, with a pause before code generation.
#include "plugin/thin/steps.hpp"

#define FUNCSPEC_WITH_THIN_LTO
#include "lto/bridge/version.h"
#include "lto/thin/patch.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/SubtargetFeature.h>

using namespace llvm;
using namespace funcspec;

namespace {

lto::Config config_for(const fs_settings &settings, const fs_sink &sink) {
  lto::Config config;
  configure(config, settings);
  config.DiagHandler = [&sink](const DiagnosticInfo &diagnostic) { relay(diagnostic, sink); };
  return config;
}

struct Imports {
  Bytes file;
  std::unique_ptr<ModuleSummaryIndex> index;
  ImportList list;
  GVSummaryMapTy defined;

  Error read(const Step &step, Reader reader) {
    if (Error error = reader(step.guide).moveInto(file))
      return error;
    if (Error error = getModuleSummaryIndex(*file).moveInto(index))
      return error;
    LLVMContext context;
    lto::initImportList(Module(step.module, context), *index, list.map);
    for (const auto &[guid, copies] : *index)
      for (const auto &summary : index->getValueInfo(guid).getSummaryList())
        if (summary->modulePath() == step.module)
          defined[guid] = summary.get();
    return Error::success();
  }

  std::vector<std::string> modules(const Step &step) const {
    std::vector<std::string> paths = {step.module};
    for (StringRef path : index->modulePaths().keys())
      if (path != step.module)
        paths.push_back(path.str());
    sort(drop_begin(paths));
    return paths;
  }
};

Expected<std::string> optimize(const Step &step, const fs_settings &settings, Reader read,
                               const fs_sink &sink) {
  Imports imports;
  if (Error error = imports.read(step, read))
    return error;
  std::vector<std::string> paths = imports.modules(step);
  std::vector<Bytes> files;
  ThinModules modules;
  for (const std::string &path : paths) {
    if (Error error = read(path).moveInto(files.emplace_back()))
      return error;
    auto module = lto::findThinLTOModule(MemoryBufferRef(files.back()->getBuffer(), path));
    if (!module)
      return module.takeError();
    modules.insert({path, *module});
  }

  lto::Config config = config_for(settings, sink);
  config.PreCodeGenModuleHook = [](unsigned, const Module &) { return false; };
  lto::LTOLLVMContext context(config);
  std::unique_ptr<Module> module;
  if (Error error = modules.front().second.parseModule(context).moveInto(module))
    return error;
  if (Error error =
          run_thin_backend(config, *module, *imports.index, imports.list, imports.defined, modules))
    return error;
  return Optimized::write(*module, &settings);
}

Expected<std::string> generate(const Step &step, const fs_settings &settings, Reader read,
                               const fs_sink &sink) {
  Bytes patch;
  Optimized optimized;
  if (Error error = read(step.guide).moveInto(patch))
    return error;
  if (Error error = Optimized::read(step.module, read).moveInto(optimized))
    return error;

  lto::Config config = config_for(settings, sink);
  config.CodeGenOnly = true;
  config.DwoDir.clear();
  config.SplitDwarfFile = config.SplitDwarfOutput = step.dwo;
  lto::LTOLLVMContext context(config);
  std::unique_ptr<Module> module;
  if (Error error = parseBitcodeFile({optimized.bitcode, "optimized"}, context).moveInto(module))
    return error;
  std::string complaint;
  raw_string_ostream stream(complaint);
  bool changed = false;
  if (Error error = apply_patch(*module, patch->getBuffer()).moveInto(changed))
    return error;
  if (changed && !settings.no_verify && verifyModule(*module, &stream))
    return fault("the specialized code is malformed, which is a fault of the plugin; link with "
                 "budget=off: " +
                 complaint);

  SmallString<0> object;
  ModuleSummaryIndex no_index(/*HaveGVs=*/false);
  auto open_object = [&](unsigned, const Twine &) {
    return std::make_unique<CachedFileStream>(std::make_unique<raw_svector_ostream>(object));
  };
  if (Error error = lto::backend(config, open_object, 1, *module, no_index))
    return error;
  return std::string(object);
}

Expected<Needs> needs_to_optimize(const Step &step, const fs_settings &settings, Reader read) {
  Imports imports;
  if (Error error = imports.read(step, read))
    return error;
  Needs needs = {imports.modules(step), ""};
  // LLVM's key knows a module by the hash inside it, which not every compiler writes.
  auto has_hash = [&](const std::string &path) {
    return imports.index->modulePaths().lookup(path) != ModuleHash{};
  };
  if (all_of(needs.inputs, has_hash)) {
    lto::Config config;
    configure(config, settings);
    needs.digest =
        thin_cache_key(config, *imports.index, step.module, imports.list, imports.defined);
  }
  needs.inputs.push_back(step.guide);
  return needs;
}

Expected<Needs> needs_to_generate(const Step &step, Reader read) {
  Bytes patch;
  Optimized optimized;
  if (Error error = read(step.guide).moveInto(patch))
    return error;
  if (Error error = Optimized::read(step.module, read).moveInto(optimized))
    return error;
  // The cache holds one file for a step.
  return Needs{{step.module, step.guide},
               step.dwo.empty() ? digest_of({optimized.digest, patch->getBuffer()}) : ""};
}

} // namespace

Expected<Needs> funcspec::needs_of(const Step &step, const fs_settings &settings, Reader read) {
  return step.kind == Step::Optimize ? needs_to_optimize(step, settings, read)
                                     : needs_to_generate(step, read);
}

Expected<std::string> funcspec::perform(const Step &step, const fs_settings &settings, Reader read,
                                        const fs_sink &sink) {
  HeldErrors held(sink); // LLVM reports some errors only as diagnostics, and goes on
  auto result =
      (step.kind == Step::Optimize ? optimize : generate)(step, settings, read, held.sink);
  if (Error error = joinErrors(result.takeError(), held.take()))
    return error;
  return result;
}

bool funcspec::is_result_of(const Step &step, MemoryBufferRef bytes) {
  return step.kind == Step::Generate
             ? expectedToOptional(object::ObjectFile::createObjectFile(bytes)).has_value()
             : parts_of(bytes.getBuffer()).size() == 3;
}

std::vector<std::string> funcspec::words_of(const fs_settings &settings) {
  std::vector<std::string> words = {"O" + std::to_string(settings.level),
                                    settings.output_kind == LDPO_EXEC  ? "fixed"
                                    : settings.output_kind == LDPO_PIE ? "pie"
                                    : settings.output_kind == LDPO_REL ? "relocatable"
                                                                       : "shared"};
  for (auto [name, value] : {std::pair("mcpu=", settings.cpu),
                             {"mtriple=", settings.triple},
                             {"sample-profile=", settings.sample_profile},
                             {"cs-profile-path=", settings.context_profile}})
    if (value)
      words.push_back(std::string(name) + value);
  for (auto [name, given] : {std::pair("lld", settings.for_lld),
                             {"cs-profile-generate", settings.context_instrument},
                             {"whole-program-visibility", settings.whole_program_visibility},
                             {"disable-verify", settings.no_verify}})
    if (given)
      words.emplace_back(name);
  append_range(words, llvm_options());
  return words;
}

std::vector<std::string> funcspec::files_of(const fs_settings &settings) {
  std::vector<std::string> files;
  if (settings.sample_profile)
    files.emplace_back(settings.sample_profile);
  if (settings.context_profile && !settings.context_instrument)
    files.emplace_back(settings.context_profile);
  return files;
}

Expected<std::string> Optimized::write(Module &module, const fs_settings *settings) {
  for (GlobalValue &global : module.global_values())
    if (!global.hasName())
      global.setName("unnamed");
  // So that a function compiles alike in the slice, whether or not its module was built -fPIC.
  if (settings && fs_is_executable(settings) && module.getPIELevel() == PIELevel::Default)
    module.setPIELevel(PIELevel::Large);
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  if (!settings)
    return join_parts({digest_of({bitcode}), "", bitcode});

  auto machine = machine_for(module, *settings);
  if (!machine)
    return machine.takeError();
  size_t size = 0;
  std::unique_ptr<char, decltype(&free)> summary(
      fs_summary_write(wrap(&module), reinterpret_cast<LLVMTargetMachineRef>(machine->get()),
                       &size),
      free);
  return join_parts({digest_of({bitcode}), {summary.get(), size}, bitcode});
}

Expected<Optimized> Optimized::read(StringRef path, Reader reader) {
  auto file = reader(path);
  if (!file)
    return file.takeError();
  std::vector<StringRef> parts = parts_of((*file)->getBuffer());
  if (parts.size() != 3)
    return fault((*file)->getBufferIdentifier() + " is no optimized module, or is damaged");
  return Optimized{std::move(*file), parts[0], parts[1], parts[2]};
}

// As LLVM makes the one that generates the code, in a function that it does not export.
Expected<std::unique_ptr<TargetMachine>> funcspec::machine_for(const Module &module,
                                                               const fs_settings &settings) {
  lto::Config config;
  configure(config, settings);
  std::string complaint;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), complaint);
  if (!target)
    return fault(complaint);
  SubtargetFeatures features;
  features.getDefaultSubtargetFeatures(Triple(module.getTargetTriple()));
  for (const std::string &feature : config.MAttrs)
    features.AddFeature(feature);
  if (const auto *abi = dyn_cast_or_null<MDString>(module.getModuleFlag("target-abi"));
      abi && config.Options.MCOptions.ABIName.empty())
    config.Options.MCOptions.ABIName = abi->getString();
  std::unique_ptr<TargetMachine> machine(target->createTargetMachine(
      module.getTargetTriple(), config.CPU, features.getString(), config.Options, config.RelocModel,
      config.CodeModel ? config.CodeModel : module.getCodeModel(), config.CGOptLevel));
  if (std::optional<uint64_t> threshold = module.getLargeDataThreshold())
    machine->setLargeDataThreshold(*threshold);
  return machine;
}

Expected<Bytes> funcspec::read_file(StringRef path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return fault("cannot read " + path + ": " + file.getError().message());
  return std::move(*file);
}

Error funcspec::write_file(StringRef path, StringRef bytes) {
  std::error_code code;
  raw_fd_ostream stream(path, code);
  if (!code) {
    stream << bytes;
    stream.close();
    code = stream.error();
    stream.clear_error();
  }
  return code ? fault("cannot write " + path + ": " + code.message()) : Error::success();
}

Error funcspec::write_entry(std::unique_ptr<CachedFileStream> cache_entry,
                            ArrayRef<StringRef> pieces) {
  for (StringRef piece : pieces)
    *cache_entry->OS << piece;
  return commit(std::move(cache_entry));
}

std::string funcspec::digest_of(ArrayRef<StringRef> parts) {
  BLAKE3 hash;
  for (StringRef part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return toHex(hash.final<20>());
}

HeldErrors::HeldErrors(const fs_sink &warnings) : warnings(warnings) {
  auto emit = [](void *context, fs_severity severity, const char *message) {
    auto &held = *static_cast<HeldErrors *>(context);
    held.warned |= severity == FS_WARNING;
    if (severity == FS_WARNING)
      fs_say(&held.warnings, severity, "%s", message);
    else
      held.errors.append(held.errors.empty() ? "" : "\n").append(message);
  };
  sink = {emit, this};
}

Error HeldErrors::take() {
  return errors.empty() ? Error::success() : fault(std::exchange(errors, {}));
}
