// The configuration is the one LLVMgold.so uses, so that with budget=off the code is the same to
// the byte.
#include "plugin/link/config.hpp"

#include "lto/bridge/generate.hpp"
#include "plugin/link/session.h"

#include <llvm/CodeGen/CommandFlags.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/LTO/Config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <mutex>

using namespace llvm;
using funcspec::or_empty;

namespace {

void (*print_remark)(const char *message);
std::vector<std::string> given_options;

void configure_code(lto::Config &config, const fs_settings &settings) {
  config.DefaultTriple = sys::getDefaultTargetTriple();
  config.OverrideTriple = or_empty(settings.triple);
  config.CPU = settings.for_lld ? codegen::getCPUStr() : or_empty(settings.cpu);
  config.MAttrs = codegen::getMAttrs();
  config.CodeModel = codegen::getExplicitCodeModel();
  config.CGOptLevel =
      static_cast<CodeGenOptLevel>(std::max(settings.level, settings.for_lld ? 2U : 0U));
  config.DwoDir = or_empty(settings.dwo_directory);

  config.Options = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  config.Options.MCOptions.X86RelaxRelocations = settings.for_lld;
  config.Options.EmitAddrsig |= settings.for_lld;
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
  config.OptLevel = settings.level;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = settings.level > 1;
  config.DisableVerify = settings.no_verify;
  config.HasWholeProgramVisibility = settings.whole_program_visibility;
  config.SampleProfile = or_empty(settings.sample_profile);
  config.CSIRProfile = or_empty(settings.context_profile);
  config.RunCSIRInstr = settings.context_instrument;
}

} // namespace

void funcspec::configure(lto::Config &config, const fs_settings &settings) {
  configure_code(config, settings);
  configure_passes(config, settings);
}

ArrayRef<std::string> funcspec::llvm_options() {
  return given_options;
}

void funcspec::relay(const DiagnosticInfo &diagnostic, const fs_sink &sink) {
  std::string text;
  raw_string_ostream stream(text);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic.print(printer);
  StringRef message = StringRef(text).rtrim();
  message.consume_front(FS_MESSAGE_PREFIX); // the pass's own; the sink puts it back

  static std::mutex speaking; // modules are compiled on threads
  std::scoped_lock lock(speaking);
  DiagnosticSeverity severity = diagnostic.getSeverity();
  if (severity == DS_Error || severity == DS_Warning)
    fs_say(&sink, severity == DS_Error ? FS_ERROR : FS_WARNING, "%s", message.str().c_str());
  else
    print_remark(message.str().c_str());
}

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
  funcspec::on_fatal_error(fatal, const_cast<fs_sink *>(sink));
}

bool fs_lto_set_llvm_options(const char *const *words, size_t count, const fs_sink *sink) {
  given_options.assign(words, words + count);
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

const char *const *fs_command_line(const fs_sink *sink) {
  static BumpPtrAllocator strings;
  static SmallVector<const char *> arguments;

  auto text = MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!text) {
    fs_say(sink, FS_ERROR, "cannot read /proc/self/cmdline: %s; mount /proc",
           text.getError().message().c_str());
    return nullptr;
  }
  arguments.clear();
  for (StringRef argument : split((*text)->getBuffer(), '\0'))
    arguments.push_back(StringSaver(strings).save(argument).begin());
  cl::ExpansionContext expansion(strings, cl::TokenizeGNUCommandLine);
  if (Error error = expansion.expandResponseFiles(arguments)) {
    fs_say(sink, FS_ERROR, "%s", toString(std::move(error)).c_str());
    return nullptr;
  }
  arguments.push_back(nullptr);
  return arguments.data();
}
