#include "lto/bridge/trial/compile.h"

#include "lto/bridge/context.h"
#include "lto/bridge/generate.hpp"

#include "lto/bridge/trial/scratch.hpp"
#include "lto/bridge/vectors.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>

using namespace llvm;
using funcspec::Scratch;

static void register_with(PassBuilder &builder, funcspec::Analyses &analyses) {
  builder.registerModuleAnalyses(analyses.modules);
  builder.registerCGSCCAnalyses(analyses.cycles);
  builder.registerFunctionAnalyses(analyses.functions);
  builder.registerLoopAnalyses(analyses.loops);
  builder.crossRegisterProxies(analyses.loops, analyses.functions, analyses.cycles,
                               analyses.modules);
}

void funcspec::register_analyses(Analyses &analyses, TargetMachine &machine) {
  PassBuilder builder(&machine);
  register_with(builder, analyses);
}

namespace {

bool may_run(const fs_llvm_policy &policy, StringRef pass, const Any &unit) {
  const auto *loop = any_cast<const Loop *>(&unit);
  if (pass != "SimpleLoopUnswitchPass" || !loop)
    return true;
  for (const BasicBlock *block : (*loop)->blocks())
    for (const Instruction &each : *block)
      if (isa<SelectInst>(each) &&
          policy.bars_unswitching(wrap(&each), (*loop)->isLoopInvariant(each.getOperand(0))))
        return false;
  return true;
}

/* Lends the function to a scratch module, which `prepare` may edit, and runs LLVM's passes there:
 * those from the vectorizer's preparations on, and if `simplifying` those before them too. */
void optimize_alone(fs_llvm *llvm, Function &function, bool simplifying,
                    function_ref<void(Scratch &)> prepare) {
  funcspec::Silence silence(function.getContext());
  Scratch scratch(llvm->module);
  scratch.keeps_aliases = true;
  fs_llvm_forget(llvm, wrap(&function));
  fs_llvm_drop_deferrals(wrap(&function));
  function.removeFromParent();
  scratch.module.getFunctionList().push_back(&function);
  GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.setLinkage(GlobalValue::ExternalLinkage);
  RemapFunction(function, scratch.map, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals, nullptr,
                &scratch);
  prepare(scratch);
  scratch.map.clear();
  {
    PipelineTuningOptions tuning;
    tuning.SLPVectorization = true;
    tuning.CallGraphProfile = false;
    PassInstrumentationCallbacks callbacks;
    callbacks.registerShouldRunOptionalPassCallback(
        [&](StringRef pass, const Any &unit) { return may_run(*llvm, pass, unit); });
    PassBuilder builder(&llvm->machine, tuning, std::nullopt, &callbacks);
    funcspec::Analyses analyses;
    analyses.functions.registerPass([&] { return TargetLibraryAnalysis(scratch.library()); });
    register_with(builder, analyses);
    const ThinOrFullLTOPhase phase = ThinOrFullLTOPhase::FullLTOPostLink;
    OptimizationLevel level = simplifying || fs_llvm_target(llvm).aggressive
                                  ? OptimizationLevel::O3
                                  : OptimizationLevel::O2;
    ModulePassManager passes;
    if (simplifying)
      passes.addPass(createModuleToFunctionPassAdaptor(
          builder.buildFunctionSimplificationPipeline(level, phase)));
    passes.addPass(builder.buildModuleOptimizationPipeline(level, phase));
    /* A full link leaves its functions in this form. Without it, the code generator reworks the
     * uses that a loop's counter has in later loops, and can make those much slower. */
    if (!simplifying)
      passes.addPass(createModuleToFunctionPassAdaptor(LCSSAPass()));
    passes.run(scratch.module, analyses.modules);
  }
  function.setLinkage(linkage);
  scratch.give_back();
}

Function *finished_copy(fs_llvm *llvm, Function &function,
                        funcspec::InstructionCounter *counter = nullptr) {
  ValueToValueMapTy map;
  Function *copy = funcspec::copy_plainly(function, llvm->module, map, nullptr);
  if (counter)
    counter->follow(map);
  map.clear();
  copy->setComdat(nullptr);
  optimize_alone(llvm, *copy, /*simplifying=*/false, [&](Scratch &scratch) {
    scratch.visit_functions(
        [&](Value *stand_in, Value *) { llvm->vet_for_finishing(wrap(stand_in)); });
  });
  copy->setAttributes(function.getAttributes());
  llvm->after_finishing(wrap(copy));
  return copy;
}

/* It names itself wherever the function does. */
Function *exact_copy(Function &function, funcspec::InstructionCounter &counter) {
  ValueToValueMapTy map;
  Function *copy = funcspec::copy_plainly(function, *function.getParent(), map, nullptr);
  counter.follow(map);
  for (Instruction &instruction : instructions(*copy))
    instruction.replaceUsesOfWith(&function, copy);
  return copy;
}

} // namespace

void fs_llvm_optimize(fs_llvm *llvm, LLVMValueRef function,
                      void (*vet)(void *context, LLVMValueRef stand_in, LLVMValueRef real),
                      void *context) {
  optimize_alone(llvm, *unwrap<Function>(function), /*simplifying=*/true, [&](Scratch &scratch) {
    scratch.reveal_constants(GlobalValue::WeakODRLinkage, llvm->most_revealed);
    scratch.visit_functions(
        [&](Value *stand_in, Value *real) { vet(context, wrap(stand_in), wrap(real)); });
  });
}

void fs_llvm_finish(fs_llvm *llvm, LLVMValueRef function_handle) {
  Function &function = *unwrap<Function>(function_handle);
  Function *copy = finished_copy(llvm, function);
  fs_llvm_forget(llvm, function_handle);
  for (BasicBlock &block : function)
    block.dropAllReferences();
  function.erase(function.begin(), function.end());
  function.splice(function.end(), copy);
  for (Argument &argument : copy->args()) {
    /* Replacing reverses the order of the uses, by which the code generator breaks ties. */
    argument.reverseUseList();
    argument.replaceAllUsesWith(function.getArg(argument.getArgNo()));
  }
  copy->eraseFromParent();
}

LLVMValueRef fs_llvm_finished_copy(fs_llvm *llvm, LLVMValueRef function) {
  return wrap(finished_copy(llvm, *unwrap<Function>(function)));
}

bool fs_llvm_compile(fs_llvm *llvm, LLVMValueRef function_handle, void (*expand)(LLVMValueRef),
                     fs_llvm_code_reader reader, fs_llvm_count_reader read_count,
                     int64_t *frame_bytes) {
  Function *function = unwrap<Function>(function_handle);
  funcspec::InstructionCounter counter(*function);
  auto erase = [](Function *copy) {
    copy->dropAllReferences();
    copy->eraseFromParent();
  };
  std::unique_ptr<Function, decltype(erase)> finished(nullptr, erase);
  if (fs_llvm_is_deferred(function_handle))
    finished.reset(function = finished_copy(llvm, *function, &counter));
  else if (expand)
    finished.reset(function = exact_copy(*function, counter));
  if (expand) {
    auto blocks = make_pointer_range(*function);
    SmallPtrSet<BasicBlock *, 32> old(blocks.begin(), blocks.end());
    expand(wrap(function));
    counter.adopt(*function, old);
  }
  Scratch scratch(llvm->module);
  Function *copy = funcspec::copy_plainly(*function, scratch.module, scratch.map, &scratch);
  counter.follow(scratch.map);
  stripDebugInfo(*copy);
  copy->addFnAttr("warn-stack-size", "0"); /* the warning gives the size */
  scratch.reveal_constants(GlobalValue::AvailableExternallyLinkage, llvm->most_revealed);
  scratch.map.clear();
  funcspec::Compiled compiled(llvm->machine, scratch.module, &counter);
  if (!compiled.object || compiled.warned)
    return false;
  StringMap<const GlobalValue *> globals = scratch.globals_by_symbol();
  globals[copy->getName()] = unwrap<Function>(function_handle);
  funcspec::read_code(*compiled.object, reader,
                      [&](StringRef name) { return globals.lookup(name); });
  for (auto [from, to, count] : counter.counts)
    read_count(reader.context, wrap(from), wrap(to), count);
  *frame_bytes = compiled.frame_bytes;
  return true;
}

struct fs_llvm_alignment fs_llvm_alignment(fs_llvm *llvm, LLVMValueRef function_handle) {
  const Function &function = *unwrap<Function>(function_handle);
  const TargetLowering &target = *llvm->machine.getSubtargetImpl(function)->getTargetLowering();
  Align own = std::max(function.getAlign().valueOrOne(), target.getMinFunctionAlignment());
  if (function.hasOptSize())
    return {own.value(), 1};
  return {std::max(own, target.getPrefFunctionAlignment()).value(),
          target.getPrefLoopAlignment().value()};
}

bool fs_llvm_has_feature(fs_llvm *llvm, LLVMValueRef function, const char *feature) {
  return llvm->machine.getSubtargetImpl(*unwrap<Function>(function))->checkFeatures(feature);
}

struct fs_llvm_target fs_llvm_target(fs_llvm *llvm) {
  const Triple &triple = llvm->machine.getTargetTriple();
  struct fs_llvm_target target = {fs_llvm_target::FS_LLVM_OTHER,
                                  Triple(llvm->module.getTargetTriple()).getOS() !=
                                      Triple::UnknownOS,
                                  llvm->machine.getOptLevel() == CodeGenOptLevel::Aggressive,
                                  bool(llvm->machine.Options.SupportsDefaultOutlining),
                                  llvm->machine.Options.AllowFPOpFusion != FPOpFusion::Strict,
                                  llvm->machine.Options.AllowFPOpFusion == FPOpFusion::Fast};
  if (triple.isX86())
    target.family = fs_llvm_target::FS_LLVM_X86;
  else if (triple.isARM() || triple.isThumb())
    target.family = fs_llvm_target::FS_LLVM_ARM;
  else if (triple.isAArch64())
    target.family = fs_llvm_target::FS_LLVM_AARCH64;
  else if (triple.isRISCV())
    target.family = fs_llvm_target::FS_LLVM_RISCV;
  return target;
}
