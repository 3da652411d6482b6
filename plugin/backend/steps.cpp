// Together the steps are LLVM's ThinLTO backend, with a pause before code generation.
#include "plugin/backend/steps.hpp"

#define FUNCSPEC_WITH_THIN_LTO
#include "lto/bridge/version.h"
#include "plugin/link/waiting.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LLVMRemarkStreamer.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Remarks/HotnessThresholdParser.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/ToolOutputFile.h>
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
    file = FS_TRY(reader(step.guide));
    index = FS_TRY(getModuleSummaryIndex(*file));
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
  FS_TRY(imports.read(step, read));
  std::vector<std::string> paths = imports.modules(step);
  std::vector<Bytes> files;
  ThinModules modules;
  for (const std::string &path : paths) {
    Bytes file = FS_TRY(read(path));
    auto module = FS_TRY(lto::findThinLTOModule(MemoryBufferRef(file->getBuffer(), path)));
    files.push_back(std::move(file));
    modules.insert({path, module});
  }

  lto::Config config = config_for(settings, sink);
  config.PreCodeGenModuleHook = [](unsigned, const Module &) { return false; };
  lto::LTOLLVMContext context(config);
  std::unique_ptr<Module> module = FS_TRY(modules.front().second.parseModule(context));
  // LLVM's backend sets the context's hotness from these.
  if (!step.remarks.empty())
    FS_TRY(configure_remarks(config, settings));
  Waiting waiting(*module);
  FS_TRY(with_remarks(context, step.remarks, settings, [&] {
    return run_thin_backend(config, *module, *imports.index, imports.list, imports.defined,
                            modules);
  }));
  return Optimized::write(*module, &settings);
}

Error apply(Module &module, StringRef patch, bool planned, const fs_settings &settings,
            const fs_sink &sink) {
  bool changed = FS_TRY(apply_patch(module, patch, sink));
  if (planned) { // a partition has been finished as a whole
    auto machine = FS_TRY(machine_for(module, settings));
    changed |= fs_finish(wrap(&module), reinterpret_cast<LLVMTargetMachineRef>(machine.get()));
  }
  std::string complaint;
  raw_string_ostream stream(complaint);
  if (changed && !settings.no_verify && verifyModule(module, &stream))
    return fault("the specialized code is malformed, which is a fault of the plugin; link with "
                 "budget=off: " +
                 complaint);
  return Error::success();
}

// Instruments it, or generates its code.
Expected<std::string> take_further(const Step &step, const fs_settings &settings, Reader read,
                                   const fs_sink &sink) {
  Bytes guide = FS_TRY(read(step.guide));
  Optimized optimized = FS_TRY(Optimized::read(step.module, read));

  lto::Config config = config_for(settings, sink);
  config.CodeGenOnly = true;
  config.DwoDir.clear();
  config.SplitDwarfFile = step.dwo;
  config.SplitDwarfOutput = step.dwo_file.empty() ? step.dwo : step.dwo_file;
  lto::LTOLLVMContext context(config);
  std::unique_ptr<Module> module =
      FS_TRY(parseBitcodeFile({optimized.bitcode, "optimized"}, context));
  if (step.kind == Step::Instrument)
    return instrument(*module, guide->getBuffer(), settings, sink);
  FS_TRY(apply(*module, guide->getBuffer(), !optimized.summary.empty(), settings, sink));

  SmallString<0> object;
  ModuleSummaryIndex no_index(/*HaveGVs=*/false);
  auto open_object = [&](unsigned, const Twine &) {
    return std::make_unique<CachedFileStream>(std::make_unique<raw_svector_ostream>(object));
  };
  FS_TRY(with_remarks(context, step.remarks, settings,
                      [&] { return lto::backend(config, open_object, 1, *module, no_index); }));
  return std::string(object);
}

Expected<Needs> needs_to_optimize(const Step &step, const fs_settings &settings, Reader read) {
  Imports imports;
  FS_TRY(imports.read(step, read));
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
  // The DTLTO protocol has the module first, then its index, and then what it imports from.
  needs.inputs.insert(needs.inputs.begin() + 1, step.guide);
  return needs;
}

Expected<Needs> needs_to_go_on(const Step &step, Reader read) {
  Bytes guide = FS_TRY(read(step.guide));
  Optimized optimized = FS_TRY(Optimized::read(step.module, read));
  return Needs{{step.module, step.guide},
               digest_of({step.verb(), optimized.digest, guide->getBuffer()})};
}

} // namespace

Expected<Needs> funcspec::needs_of(const Step &step, const fs_settings &settings, Reader read) {
  auto needs = step.kind == Step::Optimize ? needs_to_optimize(step, settings, read)
                                           : needs_to_go_on(step, read);
  if (needs && !(step.dwo.empty() && step.remarks.empty()))
    needs->digest.clear();
  return needs;
}

Expected<std::string> funcspec::perform(const Step &step, const fs_settings &settings, Reader read,
                                        const fs_sink &sink) {
  HeldErrors held(sink); // LLVM reports some errors only as diagnostics, and goes on
  auto result =
      (step.kind == Step::Optimize ? optimize : take_further)(step, settings, read, held.sink);
  FS_TRY(joinErrors(result.takeError(), held.take()));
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
                             {"cs-profile-path=", settings.context_profile},
                             {"opt-remarks-passes=", settings.remarks_passes},
                             {"opt-remarks-format=", settings.remarks_format},
                             {"opt-remarks-hotness-threshold=", settings.remarks_threshold}})
    if (value)
      words.push_back(std::string(name) + value);
  for (auto [name, given] : {std::pair("lld", settings.for_lld),
                             {"cs-profile-generate", settings.context_instrument},
                             {"whole-program-visibility", settings.whole_program_visibility},
                             {"opt-remarks-with-hotness", settings.remarks_hotness},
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

std::string funcspec::remarks_path(const fs_settings &settings, const Twine &task) {
  const char *format = settings.remarks_format ? settings.remarks_format : "yaml";
  return settings.remarks_file ? (settings.remarks_file + (".thin." + task) + "." + format).str()
                               : "";
}

Error funcspec::configure_remarks(lto::Config &config, const fs_settings &settings) {
  config.RemarksPasses = or_empty(settings.remarks_passes);
  config.RemarksFormat = or_empty(settings.remarks_format);
  config.RemarksWithHotness = settings.remarks_hotness;
  if (settings.remarks_threshold) {
    auto threshold = remarks::parseHotnessThresholdOption(settings.remarks_threshold);
    if (!threshold)
      return createFileError("opt-remarks-hotness-threshold", threshold.takeError());
    config.RemarksHotnessThreshold = *threshold;
  }
  return Error::success();
}

Error funcspec::with_remarks(LLVMContext &context, StringRef path, const fs_settings &settings,
                             function_ref<Error()> work) {
  if (path.empty())
    return work();
  lto::Config config;
  FS_TRY(configure_remarks(config, settings));
  auto file =
      setupLLVMOptimizationRemarks(context, path, config.RemarksPasses, config.RemarksFormat,
                                   config.RemarksWithHotness, config.RemarksHotnessThreshold);
  if (!file)
    return createFileError(path, file.takeError());
  Error error = work();
  return joinErrors(std::move(error), lto::finalizeOptimizationRemarks(std::move(*file)));
}

std::string Optimized::write_with(const Module &module, StringRef summary) {
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream, /*ShouldPreserveUseListOrder=*/true);
  return join_parts({digest_of({bitcode}), summary, bitcode});
}

Expected<std::string> Optimized::write(Module &module, const fs_settings *settings) {
  for (GlobalValue &global : module.global_values())
    if (!global.hasName())
      global.setName("unnamed");
  // So that a function compiles alike in the slice, whether or not its module was built -fPIC.
  if (settings && fs_is_executable(settings) && module.getPIELevel() == PIELevel::Default)
    module.setPIELevel(PIELevel::Large);
  if (!settings)
    return write_with(module, "");

  auto machine = FS_TRY(machine_for(module, *settings));
  size_t size = 0;
  fs_scratch(arena);
  const char *summary = fs_summary_write(
      &arena, wrap(&module), reinterpret_cast<LLVMTargetMachineRef>(machine.get()), &size);
  return write_with(module, {summary, size});
}

Expected<Optimized> Optimized::read(StringRef path, Reader reader) {
  auto file = FS_TRY(reader(path));
  std::vector<StringRef> parts = parts_of(file->getBuffer());
  if (parts.size() != 3)
    return fault(file->getBufferIdentifier() + " is no optimized module, or is damaged");
  return Optimized{std::move(file), parts[0], parts[1], parts[2]};
}

// Repeats how LLVM's LTO backend makes its target machine, since that function is not exported.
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
