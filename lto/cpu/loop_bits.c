#include "lto/cpu/cpu.h"

#include "lto/bridge/values.h"
#include "lto/bridge/vectors.h"

/* LLVM unrolls in full no longer loop than this, even once it is vectorized. It inlines a function
 * of more instructions only where that is the one call, which deferral does not change. */
enum { MOST_UNROLLED_TRIPS = 1024, MOST_INLINED_INSTRUCTIONS = 300 };

struct search {
  struct fs_arena arena;
  struct fs_map known; /* instruction -> whether it may become a constant */
  bool inlined;        /* its arguments may become constants */
  bool found;
};

/* Whether unrolling could make it a constant: it comes from counters, constant tables and local
 * arrays alone. A cycle through a phi is taken to do so until another operand says no. */
static bool may_become_constant(struct search *search, LLVMValueRef value, int depth) {
  enum { MOST_DEPTH = 64 };
  if (!LLVMIsAInstruction(value) || depth > MOST_DEPTH)
    return search->inlined || !LLVMIsAArgument(value);
  fs_id known = fs_map_get(&search->known, (uintptr_t)value);
  if (known != FS_NONE)
    return known;
  fs_map_put(&search->arena, &search->known, (uintptr_t)value, true);
  bool may = LLVMIsAIntrinsicInst(value) || !LLVMIsACallInst(value);
  if (LLVMIsALoadInst(value)) {
    LLVMValueRef object = fs_llvm_object(LLVMGetOperand(value, 0));
    may = LLVMIsAAllocaInst(object) ||
          (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object));
  }
  /* A sum that starts from a constant is one in its first iteration. */
  bool any = false, phi = LLVMIsAPHINode(value);
  for (int i = 0; may && i < LLVMGetNumOperands(value); i++) {
    bool operand = may_become_constant(search, LLVMGetOperand(value, (unsigned)i), depth + 1);
    any |= operand;
    may = operand || phi;
  }
  may &= any || !phi;
  fs_map_put(&search->arena, &search->known, (uintptr_t)value, may);
  return may;
}

/* LLVM folds a * b + c only if it knows all three, but rewrites pow if it knows either operand. */
static bool may_be_folded(struct search *search, LLVMValueRef call) {
  bool all = true, any = false;
  if (fs_is_local(LLVMGetCalledValue(call)))
    return false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef operand = LLVMGetOperand(call, i);
    bool may = may_become_constant(search, operand, 0);
    all &= may;
    any |= may && !LLVMIsAConstant(operand);
  }
  return fs_calls_named(call, "llvm.fmuladd.") ? all : any;
}

static bool takes_from(LLVMValueRef call, LLVMBasicBlockRef header) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    if (LLVMIsAPHINode(LLVMGetOperand(call, i)) &&
        LLVMGetInstructionParent(LLVMGetOperand(call, i)) == header)
      return true;
  return false;
}

/* The width of a reduction by fmax decides which of two zeros it meets last. */
static bool call_varies(struct search *search, LLVMValueRef call, struct fs_llvm_loop loop) {
  return (fs_may_give_either_zero(call) && takes_from(call, loop.blocks[0])) ||
         (loop.most_trips && loop.most_trips <= MOST_UNROLLED_TRIPS && may_be_folded(search, call));
}

static void search_loop(void *context, struct fs_llvm_loop loop) {
  struct search *search = context;
  bool may_reorder = false, carries_floats = false;
  for (size_t i = 0; i < loop.block_count && !search->found; i++) {
    may_reorder |= fs_llvm_may_reorder(LLVMGetBasicBlockTerminator(loop.blocks[i]));
    fs_each_instruction (instruction, loop.blocks[i]) {
      carries_floats |= !i && LLVMIsAPHINode(instruction) &&
                        fs_holds_floats(LLVMTypeOf(instruction)) &&
                        !fs_allows(instruction, LLVMFastMathAllowReassoc);
      search->found |= fs_is_inexact_call(instruction) && call_varies(search, instruction, loop);
    }
  }
  search->found |= may_reorder && carries_floats;
}

bool fs_loop_passes_choose_bits(LLVMValueRef function) {
  bool has_floats = false;
  fs_each_in_function (instruction, function) {
    /* A vector library has bits of its own, and fs_llvm_finish would not call it. */
    if (LLVMIsACallInst(instruction) && fs_has(instruction, "vector-function-abi-variant"))
      return true;
    has_floats |= fs_is_ordered_arithmetic(instruction) || fs_is_inexact_call(instruction);
  }
  struct search search = {0};
  if (has_floats)
    fs_llvm_visit_loops(function, search_loop, &search);
  fs_arena_free(&search.arena);
  return search.found;
}

bool fs_inlining_chooses_bits(LLVMValueRef function) {
  struct search search = {.inlined = true};
  int instructions = 0;
  fs_each_in_function (instruction, function) {
    instructions++;
    search.found |= fs_is_inexact_call(instruction) && may_be_folded(&search, instruction);
  }
  fs_arena_free(&search.arena);
  return search.found && instructions <= MOST_INLINED_INSTRUCTIONS && !fs_has(function, "noinline");
}
