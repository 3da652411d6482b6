/* Every difference between the versions of LLVM that the project builds against, which are 19 and
 * 22. No other file tests the version. */
#ifndef FUNCSPEC_BRIDGE_VERSION_H
#define FUNCSPEC_BRIDGE_VERSION_H

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Support/InstructionCost.h>
#include <llvm/Support/ModRef.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace funcspec {

#if LLVM_VERSION_MAJOR >= 22

using PlainDiagnostic = llvm::DiagnosticInfoGeneric;

/* Whether a plugin can keep LLVM's own specializer from single functions. */
constexpr bool can_restrain_specializer = true;

constexpr llvm::IRMemLocation errno_memory = llvm::IRMemLocation::ErrnoMem;

inline int64_t value_of(llvm::InstructionCost valid_cost) {
  return valid_cost.getValue();
}

inline bool may_be_captured(const llvm::Value *pointer) {
  return llvm::PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true);
}

/* A callee that only compares the address keeps nothing that it could reach the object by. */
inline bool may_keep(const llvm::CallBase &call, unsigned argument) {
  return llvm::capturesAnyProvenance(call.getCaptureInfo(argument));
}

inline llvm::SmallVector<llvm::DbgVariableRecord *> variables_in(llvm::Value *value) {
  llvm::SmallVector<llvm::DbgVariableRecord *> records;
  llvm::findDbgUsers(value, records);
  return records;
}

template <typename Expander, typename Evolution> Expander expander_for(Evolution &evolution) {
  return Expander(evolution, "", /*PreserveLCSSA=*/false);
}

/* `peel` is llvm::peelLoop. */
template <typename Peel, typename Loop, typename... Rest>
void peel_first(Peel peel, Loop *loop, unsigned trips, Rest &&...rest) {
  peel(loop, trips, /*PeelLast=*/false, std::forward<Rest>(rest)...);
}

/* Has `add` extend the pipeline of each ThinLTO backend, at its end. This is a template only so
 * that the header need not include PassBuilder.h, which takes seconds to compile. */
template <typename Builder, typename Add> void after_thin_backend(Builder &builder, Add add) {
  builder.registerOptimizerLastEPCallback(
      [add](llvm::ModulePassManager &passes, auto /*level*/, auto phase) {
        if (phase == decltype(phase)::ThinLTOPostLink)
          add(passes);
      });
}

#else

template <typename Expander, typename Evolution> Expander expander_for(Evolution &evolution) {
  return Expander(evolution, evolution.getDataLayout(), "", /*PreserveLCSSA=*/false);
}

using PlainDiagnostic = llvm::DiagnosticInfoInlineAsm; /* with no location, it is only its text */

constexpr bool can_restrain_specializer = false;

constexpr llvm::IRMemLocation errno_memory = llvm::IRMemLocation::Other;

inline int64_t value_of(llvm::InstructionCost valid_cost) {
  return *valid_cost.getValue();
}

inline bool may_be_captured(const llvm::Value *pointer) {
  return llvm::PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true, /*StoreCaptures=*/true);
}

inline bool may_keep(const llvm::CallBase &call, unsigned argument) {
  return !call.doesNotCapture(argument);
}

inline llvm::SmallVector<llvm::DbgVariableRecord *> variables_in(llvm::Value *value) {
  llvm::SmallVector<llvm::DbgVariableIntrinsic *> intrinsics; /* the reader has converted them */
  llvm::SmallVector<llvm::DbgVariableRecord *> records;
  llvm::findDbgUsers(intrinsics, value, &records);
  return records;
}

template <typename Peel, typename... Rest> void peel_first(Peel peel, Rest &&...rest) {
  peel(std::forward<Rest>(rest)...);
}

/* The callback is not told the phase. Of the pipelines that end in it, only a ThinLTO backend's
 * does not begin at the start point. */
template <typename Builder, typename Add> void after_thin_backend(Builder &builder, Add add) {
  auto from_source = std::make_shared<bool>(false);
  builder.registerPipelineStartEPCallback(
      [from_source](llvm::ModulePassManager &, auto /*level*/) { *from_source = true; });
  builder.registerOptimizerLastEPCallback(
      [from_source, add](llvm::ModulePassManager &passes, auto /*level*/) {
        if (!*from_source) /* the pipeline of a fat object comes here twice */
          add(passes);
      });
}

#endif

} // namespace funcspec

#endif

/* ThinLTO's interfaces, for the few files that ask: their headers take seconds to compile. */
#if defined(FUNCSPEC_WITH_THIN_LTO) && !defined(FUNCSPEC_BRIDGE_VERSION_THIN_H)
#define FUNCSPEC_BRIDGE_VERSION_THIN_H

#include <llvm/LTO/LTOBackend.h>

namespace funcspec {

using ThinModules = llvm::MapVector<llvm::StringRef, llvm::BitcodeModule>;

#if LLVM_VERSION_MAJOR >= 22

struct ImportList {
  llvm::FunctionImporter::ImportIDTable ids;
  llvm::FunctionImporter::ImportMapTy map{ids};
};

/* It writes each module's part of the index to MODULE.thinlto.bc, and compiles nothing. */
inline llvm::lto::ThinBackend index_writer() {
  return llvm::lto::createWriteIndexesThinBackend(llvm::hardware_concurrency(1), "", "", "", false,
                                                  nullptr, nullptr);
}

inline llvm::Error run_thin_backend(const llvm::lto::Config &config, llvm::Module &module,
                                    const llvm::ModuleSummaryIndex &index, const ImportList &list,
                                    const llvm::GVSummaryMapTy &defined, ThinModules &modules) {
  return llvm::lto::thinBackend(config, 0, nullptr, module, index, list.map, defined, &modules,
                                /*CodeGenOnly=*/false);
}

inline std::string thin_cache_key(const llvm::lto::Config &config,
                                  const llvm::ModuleSummaryIndex &index, llvm::StringRef module,
                                  const ImportList &list, const llvm::GVSummaryMapTy &defined) {
  auto guids = [](const llvm::CfiFunctionIndex &functions) {
    return llvm::DenseSet<uint64_t>(functions.guid_begin(), functions.guid_end());
  };
  return llvm::computeLTOCacheKey(config, index, module, list.map, {}, {}, defined,
                                  guids(index.cfiFunctionDefs()), guids(index.cfiFunctionDecls()));
}

inline llvm::Error commit(std::unique_ptr<llvm::CachedFileStream> entry) {
  return entry->commit();
}

#else

struct ImportList {
  llvm::FunctionImporter::ImportMapTy map;
};

inline llvm::lto::ThinBackend index_writer() {
  return llvm::lto::createWriteIndexesThinBackend("", "", "", false, nullptr, nullptr);
}

inline llvm::Error run_thin_backend(const llvm::lto::Config &config, llvm::Module &module,
                                    const llvm::ModuleSummaryIndex &index, const ImportList &list,
                                    const llvm::GVSummaryMapTy &defined, ThinModules &modules) {
  return llvm::lto::thinBackend(config, 0, nullptr, module, index, list.map, defined, &modules);
}

inline std::string thin_cache_key(const llvm::lto::Config &config,
                                  const llvm::ModuleSummaryIndex &index, llvm::StringRef module,
                                  const ImportList &list, const llvm::GVSummaryMapTy &defined) {
  auto guids = [](const std::set<std::string> &functions) {
    std::set<uint64_t> all;
    for (const std::string &name : functions)
      all.insert(llvm::GlobalValue::getGUID(llvm::GlobalValue::dropLLVMManglingEscape(name)));
    return all;
  };
  llvm::SmallString<40> key;
  llvm::computeLTOCacheKey(key, config, index, module, list.map, {}, {}, defined,
                           guids(index.cfiFunctionDefs()), guids(index.cfiFunctionDecls()));
  return std::string(key);
}

inline llvm::Error commit(std::unique_ptr<llvm::CachedFileStream> entry) {
  entry.reset();
  return llvm::Error::success();
}

#endif

} // namespace funcspec

#endif
