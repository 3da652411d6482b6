#include "lto/prove/memory.h"

#include "lto/core/tuning.h"

/* A call that returns only after a function of the program has run on some of its arguments. */
struct entry {
  LLVMValueRef function; /* null if the instruction is no such call */
  unsigned named_by;     /* the operand that is the function */
  unsigned argument, parameter, count;
};

static struct entry entry_at(LLVMValueRef call) {
  if (!fs_callee_of(call))
    return (struct entry){0};
  const struct fs_handoff *handoff = fs_handoff_at(call);
  unsigned count = LLVMGetNumArgOperands(call);
  struct entry entry = {.named_by = (unsigned)LLVMGetNumOperands(call) - 1, .count = count};
  if (handoff && handoff->joins)
    entry = (struct entry){NULL, handoff->callback, handoff->argument, handoff->parameter,
                           handoff->passing == FS_PASSES_REST ? count - handoff->argument : 1};
  LLVMValueRef function = LLVMIsAFunction(LLVMGetOperand(call, entry.named_by));
  if (function && fs_is_local(function) && !fs_has(function, "naked") &&
      LLVMCountParams(function) == entry.parameter + entry.count)
    entry.function = function;
  return entry;
}

/* The parameter that this use of a pointer becomes, or null. */
static LLVMValueRef parameter_for(LLVMUseRef use) {
  struct entry entry = entry_at(LLVMGetUser(use));
  for (unsigned i = 0; entry.function && i < entry.count; i++)
    if (LLVMGetOperandUse(LLVMGetUser(use), entry.argument + i) == use)
      return LLVMGetParam(entry.function, entry.parameter + i);
  return NULL;
}

/* Whether the pointer is kept nowhere, and only its owner stores through it. */
static bool stays_private(LLVMValueRef pointer, bool owned, int *steps) {
  fs_each_use (use, pointer) {
    LLVMValueRef user = LLVMGetUser(use), parameter = parameter_for(use);
    bool written = (LLVMIsAStoreInst(user) && use == LLVMGetOperandUse(user, 1)) ||
                   LLVMIsAMemIntrinsic(user) || fs_calls_named(user, "llvm.lifetime.");
    bool harmless =
        --*steps > 0 && (LLVMIsALoadInst(user) || (written && owned) ||
                         (LLVMIsAGetElementPtrInst(user) && stays_private(user, owned, steps)) ||
                         (parameter && stays_private(parameter, false, steps)));
    if (!harmless)
      return false;
  }
  return true;
}

/* Each caller passes a private stack slot, its own or a caller's. The slot's owner is the only one
 * that can write it, and waits for the call to return. */
static bool is_given_private_slots(const struct fs_program *program, LLVMValueRef parameter,
                                   int *steps) {
  LLVMValueRef function = LLVMGetParamParent(parameter);
  /* The function's uses must show all its callers. In a split link, a local one may have others. */
  if (!fs_is_local(function) || fs_outside_of(program, function).named ||
      fs_assembly_names(&program->assembly, function))
    return false;
  unsigned index = 0;
  while (LLVMGetParam(function, index) != parameter)
    index++;
  fs_each_use (use, function) {
    LLVMValueRef call = LLVMGetUser(use);
    struct entry entry = entry_at(call);
    if (--*steps <= 0 || entry.function != function || index < entry.parameter ||
        use != LLVMGetOperandUse(call, entry.named_by))
      return false;
    LLVMValueRef given = LLVMGetOperand(call, entry.argument + index - entry.parameter);
    if (!(LLVMIsAAllocaInst(given) && stays_private(given, true, steps)) &&
        !(LLVMIsAArgument(given) && is_given_private_slots(program, given, steps)))
      return false;
  }
  return LLVMGetFirstUse(function);
}

bool fs_points_to_unchanging(const struct fs_body *callback, LLVMValueRef parameter) {
  int steps = FS_MOST_SCANNED;
  return LLVMIsAArgument(parameter) && callback->address_taken &&
         is_given_private_slots(callback->program, parameter, &steps);
}
