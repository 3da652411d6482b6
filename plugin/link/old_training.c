#include "plugin/link/session.h"

#include "lto/bridge/trial/compile.h"

#include "lto/bridge/vectors.h"
#include "lto/core/tuning.h"
#include "lto/ir/values.h"

#include <stdio.h>
#include <string.h>

static const char carrier[] = "llvm.sideeffect", price[] = "call-inline-cost";

/* As in LLVM's InlineCost.cpp: what an instruction costs, and how much more a function may cost at
 * -O3 if over a half, or over a tenth, of its instructions work on vectors. */
enum { INSTRUCTION_PRICE = 5, MOSTLY_VECTORS_BONUS = 375, SOME_VECTORS_BONUS = 187 };

static bool is_free(struct fs_llvm *llvm, LLVMValueRef instruction) {
  return LLVMIsAPHINode(instruction) || !fs_llvm_size_cost(llvm, instruction) ||
         (LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction));
}

/* Leaves out what vectorizing does not change, such as the price of calls. */
static int inlining_price(struct fs_llvm *llvm, LLVMValueRef function) {
  int all = 0, paid = 0, vectors = 0;
  fs_each_in_function (instruction, function) {
    all++;
    paid += !is_free(llvm, instruction);
    vectors += LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMVectorTypeKind ||
               LLVMIsAExtractElementInst(instruction);
  }
  return paid * INSTRUCTION_PRICE - (vectors > all / 2    ? MOSTLY_VECTORS_BONUS
                                     : vectors > all / 10 ? SOME_VECTORS_BONUS
                                                          : 0);
}

static int weight_of(struct fs_llvm *llvm, LLVMValueRef function) {
  LLVMValueRef finished = fs_llvm_finished_copy(llvm, function);
  int weight = inlining_price(llvm, finished) - inlining_price(llvm, function);
  fs_llvm_forget(llvm, finished);
  LLVMDeleteFunction(finished);
  return weight;
}

static void add_weight(LLVMValueRef function, int weight) {
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMValueRef callee =
      LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(carrier, strlen(carrier)), NULL, 0);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
  LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, NULL, 0, "");
  LLVMDisposeBuilder(builder);
  char digits[16];
  int length = snprintf(digits, sizeof digits, "%d", weight);
  LLVMAddCallSiteAttribute(
      call, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, price, strlen(price), digits, (unsigned)length));
}

void fs_add_weights(LLVMModuleRef module, LLVMTargetMachineRef machine) {
  /* Only full-LTO bitcode has this flag, and only its functions had weights. */
  if (!LLVMGetModuleFlag(module, "ThinLTO", strlen("ThinLTO")))
    return;
  fs_drop_weights(module); /* objects of that time carry their own */
  struct fs_llvm *llvm = fs_open_llvm(module, machine, 1);
  fs_each_function (function, module) {
    if (!fs_llvm_is_deferred(function) || fs_has(function, "noinline"))
      continue;
    int weight = weight_of(llvm, function);
    /* Inlining copies a weight. With a negative one, callers would get cheaper as they grew. */
    if (weight > 0)
      add_weight(function, weight);
  }
  fs_llvm_close(llvm);
}

bool fs_drop_weights(LLVMModuleRef module) {
  LLVMValueRef callee = LLVMGetNamedFunction(module, carrier);
  bool dropped = false;
  for (LLVMUseRef use = callee ? LLVMGetFirstUse(callee) : NULL; use;) {
    LLVMValueRef call = LLVMGetUser(use);
    use = LLVMGetNextUse(use);
    if (LLVMGetCallSiteStringAttribute(call, LLVMAttributeFunctionIndex, price, strlen(price))) {
      LLVMInstructionEraseFromParent(call);
      dropped = true;
    }
  }
  return dropped;
}
