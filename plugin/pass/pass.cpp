// The library as a pass plugin. lld and opt load it by name, and the gold-API side lists it in its
// own LTO configuration, so every linker reaches the engine at the same point: the end of the
// full-LTO pipeline, where no later pass changes the size of a clone.
#include "lto/bridge/version.h"
#include "lto/cpu/defer.h"
#include "lto/legal/llvm_specializer.h"
#include "plugin/link/session.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

#include <mutex>

using namespace llvm;

namespace {

cl::list<std::string> option_words("funcspec-lto", cl::value_desc("key=value ..."),
                                   cl::desc("Options of funcspec-lto, over FUNCSPEC_OPTIONS"));

// Trial sizes are real only on the machine that will compile the module, and under lld nothing but
// a private member of PassBuilder leads to it. An explicit instantiation is exempt from access
// checks ([temp.spec]), and this one hands the member pointer to a friend.
LLVMTargetMachineRef machine_of(PassBuilder &builder);
template <TargetMachine *PassBuilder::*member> struct MachineAccess {
  friend LLVMTargetMachineRef machine_of(PassBuilder &builder) {
    return reinterpret_cast<LLVMTargetMachineRef>(builder.*member);
  }
};
template struct MachineAccess<&PassBuilder::TM>;

// The linker owns the context's diagnostic handler, and fails the link on an error.
fs_sink sink_of(Module &module) {
  auto emit = [](void *context, fs_severity severity, const char *message) {
    static_cast<LLVMContext *>(context)->diagnose(funcspec::PlainDiagnostic(
        Twine(FS_MESSAGE_PREFIX) + message, severity == FS_ERROR ? DS_Error : DS_Warning));
  };
  return {emit, &module.getContext()};
}

bool read_options(const fs_sink &sink) {
  static const bool good = [&] {
    fs_options *options = fs_session_options(&sink);
    return options && all_of(option_words, [&](const std::string &words) {
             return fs_options_set_words(options, words.c_str(), &sink);
           });
  }();
  return good;
}

// `step` returns whether it may have changed the code.
struct Step : PassInfoMixin<Step> {
  explicit Step(std::function<bool(Module &)> step) : step(std::move(step)) {}
  static StringRef name() { return "funcspec"; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    return step(module) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::function<bool(Module &)> step;
};

Step specializer(LLVMTargetMachineRef machine, bool linking) {
  return Step([=](Module &module) {
    fs_sink sink = sink_of(module);
    bool changed = fs_drop_weights(wrap(&module));
    changed |= read_options(sink) && fs_session_run(wrap(&module), machine, linking, &sink);
    return (machine && fs_finish(wrap(&module), machine)) || changed;
  });
}

// In a compiler. A build that loads the plugin there asks for CPU clones, unless its options say
// otherwise. A bad option is left for the link to report.
fs_deferral read_deferral() {
  fs_options options;
  fs_options_init(&options);
  fs_options_set(&options, "cpus=auto", &fs_silence);
  fs_options_read_environment(&options, &fs_silence);
  for (const std::string &words : option_words)
    fs_options_set_words(&options, words.c_str(), &fs_silence);
  fs_deferral deferral = {fs_cpus_to_defer_for(&options), options.fast_cpu_math};
  fs_options_free(&options);
  return deferral;
}

// See fs_add_weights.
bool prepare_for_old_training(Module &module, LLVMTargetMachineRef machine) {
  fs_sink sink = sink_of(module);
  if (!machine || !read_options(sink) || !fs_session_options(&sink)->old_training)
    return false;
  if (cl::Option *most_clones = cl::getRegisteredOptions().lookup("funcspec-max-clones"))
    most_clones->addOccurrence(0, most_clones->ArgStr, "0");
  fs_add_weights(wrap(&module), machine);
  return false; // no analysis has run yet
}

// Deferred functions wait only where something will finish them: in the compiler while it makes
// bitcode, which for a fat object is the first half of its pipeline, and in a link with the engine.
void register_deferral(PassBuilder &builder) {
  PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
  if (!callbacks || !machine_of(builder))
    return;
  auto waiting = std::make_shared<bool>(false);
  callbacks->registerShouldRunOptionalPassCallback([waiting](StringRef pass, const Any &unit) {
    const auto *function = *waiting ? any_cast<const Function *>(&unit) : nullptr;
    return !function || !fs_must_wait(pass.str().c_str(), wrap(*function));
  });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [waiting](ModulePassManager &, OptimizationLevel) { *waiting = true; });

  // An LLVM that does not tell the phase defers nothing.
  auto makes_bitcode = [](OptimizationLevel level, auto... phase) {
    return level.getSpeedupLevel() > 1 && !level.isOptimizingForSize() &&
           (... || (phase == ThinOrFullLTOPhase::FullLTOPreLink ||
                    phase == ThinOrFullLTOPhase::ThinLTOPreLink));
  };
  auto *machine = machine_of(builder);
  builder.registerOptimizerEarlyEPCallback([=](ModulePassManager &passes, auto... when) {
    if (fs_deferral deferral = read_deferral(); makes_bitcode(when...) && deferral.cpus)
      passes.addPass(Step([=](Module &module) {
        module.setModuleFlag(Module::Max, FS_DEFERRAL_FLAG, 1);
        *waiting = fs_defer_loops(wrap(&module), machine, deferral);
        return false; // it only marks functions
      }));
  });
  builder.registerOptimizerLastEPCallback([=](ModulePassManager &passes, auto... when) {
    if (makes_bitcode(when...))
      passes.addPass(Step([=](Module &) { return *waiting = false; }));
  });
}

void register_restraint(PassBuilder &builder) {
  if (!funcspec::can_restrain_specializer) { // then it must not run at all
    static std::once_flag once;
    std::call_once(once, [] {
      cl::getRegisteredOptions().lookup("funcspec-max-clones")->addOccurrence(0, "", "0");
    });
    return;
  }
  if (PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks())
    callbacks->registerBeforeNonSkippedPassCallback(
        [restraint = fs_restraint{}](StringRef pass, const Any &unit) mutable {
          const auto *module = any_cast<const Module *>(&unit);
          fs_restrain_llvm_specializer(&restraint, pass.str().c_str(),
                                       module ? wrap(*module) : nullptr);
        });
}

// Only lld runs ThinLTO backends, one thread for each module.
bool warn_of_thin_input(Module &module) {
  static std::once_flag once;
  std::call_once(once, [&] {
    fs_sink sink = sink_of(module);
    if (read_options(sink))
      fs_session_skip(FS_SKIP_THIN_LLD, &sink);
  });
  return false;
}

void register_passes(PassBuilder &builder) {
  register_deferral(builder);
  register_restraint(builder);
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [machine = machine_of(builder)](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(
            Step([=](Module &module) { return prepare_for_old_training(module, machine); }));
      });
  builder.registerFullLinkTimeOptimizationLastEPCallback(
      [&builder](ModulePassManager &passes, OptimizationLevel) {
        passes.addPass(specializer(machine_of(builder), /*linking=*/true));
      });
  funcspec::after_thin_backend(
      builder, [](ModulePassManager &passes) { passes.addPass(Step(warn_of_thin_input)); });
  builder.registerPipelineParsingCallback([&builder](StringRef name, ModulePassManager &passes,
                                                     ArrayRef<PassBuilder::PipelineElement>) {
    if (name != Step::name())
      return false;
    passes.addPass(specializer(machine_of(builder), /*linking=*/false));
    return true;
  });
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "funcspec-lto", FUNCSPEC_VERSION, register_passes};
}
