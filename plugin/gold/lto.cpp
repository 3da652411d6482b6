// Configure, add, compile. The configuration is the one LLVMgold.so uses, so that with budget=off
// the code is the same to the byte; the one addition is this library, as a pass plugin.
#include "plugin/gold/input.hpp"
#include "plugin/pass/session.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Remarks/HotnessThresholdParser.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/TargetParser/Host.h>

#include <atomic>
#include <dlfcn.h>
#include <mutex>

using namespace llvm;

struct fs_lto {
  const fs_settings *settings;
  const fs_sink *sink;
  std::unique_ptr<lto::LTO> link;
  std::atomic<bool> failed = false; // LLVM reports some errors only as diagnostics, and goes on
  std::mutex speaking;              // partitions are compiled on threads

  // The first input that names a target.
  std::string target_input;
  Triple target;
};

namespace {

void (*print_remark)(const char *message);

std::string or_empty(const char *text) {
  return text ? text : "";
}

bool check(fs_lto &lto, Error error) {
  if (error) {
    lto.failed = true;
    fs_say(lto.sink, FS_ERROR, "%s", toString(std::move(error)).c_str());
  }
  return !lto.failed;
}

void diagnose(fs_lto &lto, const DiagnosticInfo &diagnostic) {
  std::string text;
  raw_string_ostream stream(text);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic.print(printer);
  StringRef message = StringRef(text).rtrim();
  message.consume_front(FS_MESSAGE_PREFIX); // the pass's own; the sink puts it back

  std::scoped_lock lock(lto.speaking);
  if (diagnostic.getSeverity() == DS_Error)
    check(lto, createStringError(message));
  else if (diagnostic.getSeverity() == DS_Warning)
    fs_say(lto.sink, FS_WARNING, "%s", message.str().c_str());
  else
    print_remark(message.str().c_str());
}

std::string own_path() {
  Dl_info library;
  dladdr(reinterpret_cast<void *>(&fs_lto_start), &library);
  return library.dli_fname;
}

void configure_code(lto::Config &config, const fs_settings &settings) {
  config.DefaultTriple = sys::getDefaultTargetTriple();
  config.OverrideTriple = or_empty(settings.triple);
  config.CPU = or_empty(settings.cpu);
  config.MAttrs = codegen::getMAttrs();
  config.CodeModel = codegen::getExplicitCodeModel();
  config.CGOptLevel = static_cast<CodeGenOptLevel>(settings.level);
  config.DwoDir = or_empty(settings.dwo_directory);

  config.Options = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  config.Options.MCOptions.X86RelaxRelocations = false;
  // Sections let the linker collect and order functions, which a later link does for -r.
  bool relocatable = settings.output_kind == LDPO_REL;
  config.Options.FunctionSections = codegen::getExplicitFunctionSections().value_or(!relocatable);
  config.Options.DataSections = codegen::getExplicitDataSections().value_or(!relocatable);
  if (relocatable)
    config.RelocModel = std::nullopt; // as the modules were compiled
  else
    config.RelocModel = settings.output_kind == LDPO_EXEC ? Reloc::Static : Reloc::PIC_;
}

void configure_passes(lto::Config &config, const fs_settings &settings) {
  config.PassPlugins = {own_path()};
  config.OptLevel = settings.level;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = settings.level > 1;
  config.DisableVerify = settings.no_verify;
  config.HasWholeProgramVisibility = settings.whole_program_visibility;
  config.SampleProfile = or_empty(settings.sample_profile);
  config.CSIRProfile = or_empty(settings.context_profile);
  config.RunCSIRInstr = settings.context_instrument;
}

Error configure_records(lto::Config &config, const fs_settings &settings) {
  config.DebugPassManager = settings.debug_passes;
  config.StatsFile = or_empty(settings.statistics_file);
  config.RemarksFilename = or_empty(settings.remarks_file);
  config.RemarksPasses = or_empty(settings.remarks_passes);
  config.RemarksFormat = or_empty(settings.remarks_format);
  config.RemarksWithHotness = settings.remarks_hotness;
  if (settings.remarks_threshold) {
    auto threshold = remarks::parseHotnessThresholdOption(settings.remarks_threshold);
    if (!threshold)
      return createFileError("opt-remarks-hotness-threshold", threshold.takeError());
    config.RemarksHotnessThreshold = *threshold;
  }
  return settings.save_temps ? config.addSaveTemps(std::string(settings.output) + ".")
                             : Error::success();
}

// A hook that returns false ends the compilation there.
void configure_stops(lto::Config &config, fs_lto &lto) {
  const fs_settings &settings = *lto.settings;
  config.AlwaysEmitRegularLTOObj = settings.object_path != nullptr;
  config.PreCodeGenModuleHook = [&lto](unsigned, const Module &) { return !lto.failed; };
  if (settings.no_output)
    config.PreOptModuleHook = [&lto](unsigned, const Module &) {
      if (sys::fs::is_regular_file(lto.settings->output)) // bfd has created it already
        check(lto, errorCodeToError(sys::fs::remove(lto.settings->output)));
      return false;
    };
  if (settings.emit_bitcode)
    config.PostInternalizeModuleHook = [&lto](unsigned, const Module &module) {
      check(lto, writeToOutput(lto.settings->output, [&](raw_ostream &stream) {
              WriteBitcodeToFile(module, stream);
              return Error::success();
            }));
      return false;
    };
  if (settings.emit_assembly) {
    config.CGFileType = CodeGenFileType::AssemblyFile;
    config.Options.MCOptions.AsmVerbose = true;
  }
}

// LLVM would only warn, and compile everything for the first target.
bool check_target(fs_lto &lto, const fs_input &input) {
  Triple target(input.file->getTargetTriple());
  if (lto.settings->triple || target.getArch() == Triple::UnknownArch)
    return true;
  if (lto.target_input.empty()) {
    lto.target_input = input.name;
    lto.target = target;
  }
  auto is_arm = [](const Triple &triple) { return triple.isARM() || triple.isThumb(); };
  if (target.getArch() == lto.target.getArch() ||
      (is_arm(target) && is_arm(lto.target) &&
       target.isLittleEndian() == lto.target.isLittleEndian()))
    return true;
  fs_say(lto.sink, FS_ERROR, "%s is for %s, but %s is for %s; compile every input for one target",
         input.name.c_str(), target.str().c_str(), lto.target_input.c_str(),
         lto.target.str().c_str());
  return false;
}

} // namespace

void fs_lto_start(const fs_sink *sink, void (*remark)(const char *message)) {
  static codegen::RegisterCodeGenFlags code_options;
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  InitializeAllAsmPrinters();
  print_remark = remark;
  auto fatal = [](void *context, const char *reason, bool) {
    fs_say(static_cast<fs_sink *>(context), FS_ERROR, "%s", reason);
    exit(EXIT_FAILURE); // LLVM would abort
  };
  install_fatal_error_handler(fatal, const_cast<fs_sink *>(sink));
}

bool fs_lto_set_llvm_options(const char *const *words, size_t count, const fs_sink *sink) {
  std::vector<const char *> arguments = {"LLVM"};
  append_range(arguments, ArrayRef(words, count));
  std::string complaint;
  raw_string_ostream stream(complaint);
  if (cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data(), "",
                                  &stream))
    return true;
  // LLVM prints some of its complaints itself.
  fs_say(sink, FS_ERROR, "bad LLVM option in -plugin-opt%s%s", complaint.empty() ? "" : ": ",
         StringRef(complaint).split("  Try:").first.rtrim().str().c_str());
  return false;
}

fs_lto *fs_lto_new(const fs_settings *settings, const fs_sink *sink) {
  auto lto = std::make_unique<fs_lto>();
  lto->settings = settings;
  lto->sink = sink;
  lto::Config config;
  config.DiagHandler = [self = lto.get()](const DiagnosticInfo &info) { diagnose(*self, info); };
  configure_code(config, *settings);
  configure_passes(config, *settings);
  configure_stops(config, *lto);
  if (!check(*lto, configure_records(config, *settings)))
    return nullptr;
  if (settings->trace_file)
    timeTraceProfilerInitialize(settings->trace_microseconds, "funcspec-lto");
  lto->link =
      std::make_unique<lto::LTO>(std::move(config), lto::ThinBackend(), settings->partitions);
  return lto.release();
}

void fs_lto_free(fs_lto *lto) {
  delete lto;
}

bool fs_lto_add(fs_lto *lto, fs_input *input, const fs_resolution *resolutions) {
  if (!check_target(*lto, *input) || !fs_input_check(*input, fs_input_make_full(*input), lto->sink))
    return false;
  std::vector<lto::SymbolResolution> converted(fs_input_symbol_count(input));
  for (auto [index, resolution] : enumerate(converted)) {
    resolution.Prevailing = resolutions[index].prevailing;
    resolution.FinalDefinitionInLinkageUnit = resolutions[index].final;
    resolution.VisibleToRegularObj = resolutions[index].visible_outside;
    resolution.ExportDynamic = resolutions[index].exported;
    resolution.LinkerRedefined = resolutions[index].redefined;
  }
  return fs_input_check(*input, lto->link->add(std::move(input->file), converted), lto->sink) &&
         !lto->failed;
}

bool fs_lto_compile(fs_lto *lto, bool (*deliver)(unsigned index, const char *bytes, size_t size)) {
  // In memory, so that a failure leaves no file behind.
  std::vector<SmallString<0>> objects(lto->link->getMaxTasks());
  auto open_object = [&](unsigned task, const Twine &) {
    return std::make_unique<CachedFileStream>(std::make_unique<raw_svector_ostream>(objects[task]));
  };
  if (!check(*lto, lto->link->run(open_object)))
    return false;
  if (const char *path = lto->settings->trace_file) {
    check(*lto, timeTraceProfilerWrite(path, lto->settings->output));
    timeTraceProfilerCleanup();
  }
  for (auto [index, object] : enumerate(objects))
    if (!object.empty() && !deliver(index, object.data(), object.size()))
      return false;
  return !lto->failed;
}
