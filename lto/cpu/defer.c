#include "lto/cpu/defer.h"

#include "lto/bridge/trial/compile.h"

#include "lto/bridge/vectors.h"
#include "lto/cpu/cpu.h"
#include "lto/shortcut/shortcut.h"

#include <string.h>

/* Marks a function that was compiled with cpu-math=fast. */
static const char any_bits[] = "funcspec-any-bits";

static bool may_have_loop(LLVMValueRef function) {
  fs_scratch(scratch);
  struct fs_llvm_block *blocks =
      fs_new(&scratch, struct fs_llvm_block, LLVMCountBasicBlocks(function));
  bool found = false;
  for (uint32_t i = fs_llvm_blocks(function, blocks); i-- > 0;)
    found |= blocks[i].loop != NULL;
  return found;
}

/* The link cannot do for it what the compiler does before it splits a coroutine. */
static bool may_defer(struct fs_llvm *llvm, LLVMValueRef function, enum fs_cpu cpu) {
  return !LLVMIsDeclaration(function) &&
         !fs_has_any(function, "optnone", "optsize", "minsize", "presplitcoroutine") &&
         !fs_forbids_cpu(function, cpu) &&
         !fs_llvm_has_feature(llvm, function, fs_hallmark_of(cpu));
}

static void defer_loop(void *llvm, struct fs_llvm_vector_loop loop) {
  fs_llvm_defer(llvm, loop.header);
}

/* Narrow vectors, and wide ones that are only copied, are as good when they are made early. */
static void defer_if_wide(void *llvm, LLVMBasicBlockRef block, LLVMBasicBlockRef packed) {
  LLVMTargetDataRef layout =
      LLVMGetModuleDataLayout(LLVMGetGlobalParent(LLVMGetBasicBlockParent(block)));
  fs_each_instruction (instruction, packed) {
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMIsABinaryOperator(instruction) || LLVMIsAIntrinsicInst(instruction))
      if (LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
          LLVMStoreSizeOfType(layout, type) > FS_BASELINE_VECTOR_BYTES) {
        fs_llvm_defer(llvm, block);
        return;
      }
  }
}

/* The baseline has no instruction that counts bits, so it packs such counts into a vector. In that
 * form a newer CPU could not use its own. */
static void defer_bit_counts(LLVMValueRef function) {
  fs_each_block (block, function) {
    LLVMValueRef earlier = NULL;
    fs_each_instruction (call, block) {
      if (!LLVMIsACallInst(call) || !fs_calls_named(call, "llvm.ctpop.i"))
        continue;
      if (earlier)
        fs_llvm_defer_call(call);
      earlier = call;
    }
  }
}

/* One CPU with wide vectors stands for all of its architecture, so the objects do not depend on
 * which of them the link clones for. */
bool fs_defer_loops(LLVMModuleRef module, LLVMTargetMachineRef machine,
                    struct fs_deferral deferral) {
  if (!fs_cpus_of(module, deferral.cpus))
    return false;
  enum fs_architecture architecture = fs_architecture_of(module);
  enum fs_cpu cpu = architecture == FS_X86_64 ? FS_X86_64_V3 : FS_SVE2;
  struct fs_llvm *llvm = fs_open_llvm(module, machine, 1);
  fs_scratch(scratch);
  fs_each_function (function, module) {
    if (!may_defer(llvm, function, cpu))
      continue;
    if (deferral.fast_math)
      fs_add_attribute(function, FS_WHOLE, any_bits);
    else if (fs_inlining_chooses_bits(function))
      continue;
    if (architecture == FS_X86_64)
      defer_bit_counts(function);
    if (!may_have_loop(function))
      continue;
    const char *features = fs_features_for(&scratch, function, cpu, false);
    fs_llvm_try_vectorizer(llvm, function, features, defer_loop, llvm);
    fs_llvm_try_packing(llvm, function, features, defer_if_wide, llvm);
  }

  fs_llvm_close(llvm);
  return true;
}

/* This is asked each time, since the link may have inlined other code into the function. */
static bool stays_deferred(LLVMValueRef function) {
  if (!fs_llvm_is_deferred(function))
    return false;
  if (fs_has(function, any_bits) || !fs_loop_passes_choose_bits(function))
    return true;
  fs_llvm_drop_deferrals(function);
  return false;
}

bool fs_must_wait(const char *pass, LLVMValueRef function) {
  /* The fourth would warn that the others have not obeyed a pragma. */
  fs_each_word (name, "LoopVectorizePass", "SLPVectorizerPass", "LoopUnrollPass",
                "WarnMissedTransformationsPass", "loop-vectorize", "slp-vectorizer", "loop-unroll",
                "transform-warning")
    if (!strcmp(pass, name))
      return stays_deferred(function);
  return false;
}

bool fs_finish(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  struct fs_llvm *llvm = NULL;
  fs_each_function (function, module) {
    if (!fs_llvm_is_deferred(function))
      continue;
    llvm = llvm ? llvm : fs_open_llvm(module, machine, 1);
    fs_llvm_finish(llvm, function);
  }
  bool changed = llvm;
  if (llvm)
    fs_llvm_close(llvm);
  fs_each_function (function, module) {
    changed |= fs_has_marks(function);
    fs_build_shortcuts(function);
  }
  fs_add_opener(module);
  return fs_add_detector(module) || changed;
}
