/* What the engine tells the bridge about running LLVM's passes on one function. */
#include "lto/ir/values.h"

/* Entries of a constant table that is copied for a trial. Arrays of numbers need no copy. */
enum { MOST_REVEALED = 512 };

/* Unswitching turns a select whose condition a loop does not change into a branch. That would leak
 * the condition if it is a secret, so such a loop is not unswitched. */
static bool bars_unswitching(LLVMValueRef select, bool invariant) {
  LLVMTypeRef type = LLVMTypeOf(select);
  return type != LLVMInt1TypeInContext(LLVMGetTypeContext(type)) &&
         (invariant || !LLVMIsACmpInst(LLVMGetOperand(select, 0)));
}

/* x86 branches on one condition that picks between two vectors, but blends on one for each lane. */
static void spread_condition(LLVMValueRef select) {
  LLVMValueRef condition = LLVMGetOperand(select, 0);
  LLVMTypeRef type = LLVMTypeOf(select), bit = LLVMTypeOf(condition);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || LLVMGetTypeKind(bit) == LLVMVectorTypeKind)
    return;
  LLVMContextRef context = LLVMGetTypeContext(type);
  LLVMTypeRef word = LLVMInt32TypeInContext(context);
  unsigned lanes = LLVMGetVectorSize(type);
  fs_builder(builder, context);
  LLVMPositionBuilderBefore(builder, select);
  LLVMValueRef none = LLVMGetPoison(LLVMVectorType(bit, lanes)),
               first = LLVMBuildInsertElement(builder, none, condition, LLVMConstNull(word), "");
  LLVMSetOperand(
      select, 0,
      LLVMBuildShuffleVector(builder, first, none, LLVMConstNull(LLVMVectorType(word, lanes)), ""));
}

void fs_spread_conditions(LLVMValueRef function) {
  fs_each_in_function (instruction, function)
    if (LLVMIsASelectInst(instruction) && !fs_has_weights(instruction))
      spread_condition(instruction);
}

static bool forbids_transformation(struct fs_placed_attribute placed) {
  if (placed.index == FS_WHOLE && !LLVMIsStringAttribute(placed.attribute))
    fs_each_word (name, "convergent", "nobuiltin", "noduplicate", "nomerge", "returns_twice",
                  "strictfp")
      if (LLVMGetEnumAttributeKind(placed.attribute) ==
          LLVMGetEnumAttributeKindForName(name, strlen(name)))
        return true;
  return false;
}

/* Finishing sees nothing of what a function's callees promise. So it comes out the same when it is
 * measured and when it is installed, whichever clones it calls by then and in whichever module. */
static void forget_promises(LLVMValueRef stand_in) {
  if (!LLVMGetIntrinsicID(stand_in))
    fs_filter_attributes(stand_in, forbids_transformation);
}

struct fs_llvm *fs_open_llvm(LLVMModuleRef module, LLVMTargetMachineRef machine,
                             unsigned most_analysed) {
  return fs_llvm_open(module, machine,
                      (struct fs_llvm_policy){most_analysed, MOST_REVEALED, bars_unswitching,
                                              forget_promises, fs_spread_conditions});
}
