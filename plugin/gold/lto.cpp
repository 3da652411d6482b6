// Configure, add, compile. One module reaches the engine through this library as a pass plugin. In
// a split link LLVM stops after the thin link, and plugin/backend takes over.
#define FUNCSPEC_WITH_THIN_LTO
#include "lto/bridge/version.h"
#include "lto/split/patch.hpp"
#include "plugin/backend/jobs.hpp"
#include "plugin/gold/input.hpp"
#include "plugin/link/waiting.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/TimeProfiler.h>

#include <atomic>
#include <dlfcn.h>

using namespace llvm;
using namespace funcspec;

struct fs_lto {
  const fs_settings *settings;
  const fs_sink *sink;
  std::unique_ptr<lto::LTO> link;
  std::atomic<bool> failed = false; // LLVM reports some errors only as diagnostics, and goes on

  fs_shape shape;
  std::unique_ptr<Jobs> jobs;     // unless the shape is one module
  std::optional<Waiting> waiting; // of the full-LTO input of a split link
  SplitLink split;                // or the partitions

  // The first input that names a target.
  std::string target_input;
  Triple target;
};

namespace {

bool check(fs_lto &lto, Error error) {
  if (error) {
    lto.failed = true;
    fs_say(lto.sink, FS_ERROR, "%s", toString(std::move(error)).c_str());
  }
  return !lto.failed;
}

std::string own_path() {
  Dl_info library;
  dladdr(reinterpret_cast<void *>(&fs_lto_start), &library);
  return library.dli_fname;
}

Error configure_records(lto::Config &config, const fs_settings &settings) {
  config.DebugPassManager = settings.debug_passes;
  config.StatsFile = or_empty(settings.statistics_file);
  config.RemarksFilename = or_empty(settings.remarks_file);
  FS_TRY(configure_remarks(config, settings));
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

// Makes a unit of a module that LLVM has optimized.
void add_optimized(fs_lto &lto, Module &module, size_t index, const std::string &name) {
  std::string bytes, path = lto.jobs->scratch_path(index, "merged");
  if (check(lto, Optimized::write(module, lto.shape == FS_SPLIT ? lto.settings : nullptr)
                     .moveInto(bytes)) &&
      check(lto, write_file(path, bytes)))
    lto.split.units.insert(lto.split.units.begin() + ptrdiff_t(index), {name, path, ""});
}

// The full-LTO input becomes one more unit, so that it shares the plan and the budget.
void configure_split(lto::Config &config, fs_lto &lto) {
  config.PassPlugins.clear();
  config.CombinedIndexHook = [&lto](const ModuleSummaryIndex &, const DenseSet<uint64_t> &visible) {
    lto.split.visible = visible;
    return true;
  };
  config.PreOptModuleHook = [&lto](unsigned, const Module &module) {
    lto.waiting.emplace(const_cast<Module &>(module));
    return true;
  };
  config.PreCodeGenModuleHook = [&lto](unsigned, const Module &module) {
    add_optimized(lto, const_cast<Module &>(module), 0, "the full-LTO input");
    return false;
  };
}

void configure_partitions(lto::Config &config, fs_lto &lto) {
  config.PreCodeGenModuleHook = [&lto](unsigned, const Module &module) {
    return !lto.failed && !cut_into_partitions(const_cast<Module &>(module), [&](Module &part) {
      size_t index = lto.split.units.size();
      add_optimized(lto, part, index, "partition " + std::to_string(index + 1));
    });
  };
}

Error prepare_input(fs_lto &lto, Input &input) {
  if (lto.shape != FS_SPLIT)
    return fs_input_make_full(input);
  std::string path = lto.jobs->scratch_path(lto.split.units.size(), "bc");
  bool thin = FS_TRY(fs_input_take_thin(input, path));
  if (thin) {
    lto.jobs->hold(path, MemoryBuffer::getMemBuffer(input.bitcode, false));
    lto.split.units.push_back({input.name, path, path + ".thinlto.bc"});
  }
  return Error::success();
}

bool compile_units(fs_lto &lto, bool (*deliver)(unsigned, const char *, size_t)) {
  lto.link.reset(); // the index and the merged module
  std::vector<std::string> paths;
  if (!check(lto, (lto.shape == FS_SPLIT ? compile_split(lto.split, *lto.jobs)
                                         : compile_as_is(lto.split.units, *lto.jobs))
                      .moveInto(paths)))
    return false;
  for (auto [index, path] : enumerate(paths)) {
    Bytes object;
    if (!check(lto, lto.jobs->read(path).moveInto(object)) ||
        !deliver(index, object->getBufferStart(), object->getBufferSize()))
      return false;
  }
  return true;
}

// LLVM would only warn, and compile everything for the first target.
bool check_target(fs_lto &lto, const Input &input) {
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
         input.name, target.str().c_str(), lto.target_input.c_str(), lto.target.str().c_str());
  return false;
}

} // namespace

fs_lto *fs_lto_new(const fs_settings *settings, const fs_options *options, fs_shape shape,
                   const fs_sink *sink) {
  auto lto = std::make_unique<fs_lto>();
  lto->settings = settings;
  lto->sink = sink;
  lto->shape = shape;
  if (shape != FS_ONE_MODULE &&
      !check(*lto, Jobs::open(*settings, *options, *sink, own_path()).moveInto(lto->jobs)))
    return nullptr;
  lto::Config config;
  config.DiagHandler = [self = lto.get()](const DiagnosticInfo &diagnostic) {
    if (diagnostic.getSeverity() == DS_Error)
      self->failed = true;
    relay(diagnostic, *self->sink);
  };
  configure(config, *settings);
  config.PassPlugins = {own_path()};
  configure_stops(config, *lto);
  if (shape != FS_ONE_MODULE)
    (shape == FS_SPLIT ? configure_split : configure_partitions)(config, *lto);
  if (!check(*lto, configure_records(config, *settings)))
    return nullptr;
  if (settings->trace_file)
    timeTraceProfilerInitialize(settings->trace_microseconds, "funcspec-lto");
  lto->link = std::make_unique<lto::LTO>(std::move(config), index_writer(),
                                         shape == FS_SPLIT ? 1 : settings->partitions);
  return lto.release();
}

void fs_lto_free(fs_lto *lto) {
  delete lto;
}

void fs_lto_remove_temporary(void) {
  Jobs::remove_scratch();
}

bool fs_lto_add(fs_lto *lto, fs_input *claimed) {
  Input &input = *static_cast<Input *>(claimed);
  if (!check_target(*lto, input) || !fs_input_check(input, prepare_input(*lto, input), lto->sink))
    return false;
  std::vector<lto::SymbolResolution> converted(input.symbol_count);
  for (auto [index, resolution] : enumerate(converted)) {
    const fs_resolution &ours = input.symbols[index].resolution;
    resolution.Prevailing = ours.prevailing;
    resolution.FinalDefinitionInLinkageUnit = ours.final;
    resolution.VisibleToRegularObj = ours.visible_outside;
    resolution.ExportDynamic = ours.exported;
    resolution.LinkerRedefined = ours.redefined;
  }
  return fs_input_check(input, lto->link->add(std::move(input.file), converted), lto->sink) &&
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
  if (!lto->split.units.empty() && !compile_units(*lto, deliver))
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
