/* Puts a short clone's code in the place of its calls, once the plan has been carried out. A loop's
 * clone then stands in its host, behind its guard.
 *
 * The callers are compiled both ways, and a clone is inlined only if they grow by no more than it
 * took, plus its allowance if the budget has room for one. So the plan's bound on bytes still
 * holds. Nothing is optimized again: the clone's instructions run as they were, in another frame.
 */
#include "lto/bridge/edit.h"
#include "lto/bridge/vectors.h"
#include "lto/clone/rewrite.h"
#include "lto/core/tuning.h"
#include "lto/guard/guard.h"
#include "lto/ir/edits.h"

enum { MOST_CALLS = 16 };

struct inliner {
  const struct fs_trials *trials;
  struct fs_program *program;
  const struct fs_map *origins;
  struct fs_arena *arena;
  int64_t fuel; /* instructions that may still be compiled */
};

static const struct fs_body *origin_of(const struct inliner *inliner, LLVMValueRef function) {
  fs_id unit = fs_map_get(inliner->origins, (uintptr_t)function);
  return unit == FS_NONE ? fs_body_of(inliner->program, function)
                         : inliner->program->bodies.at[unit];
}

/* Whether a constant from the other function could change how a result is rounded. The code
 * generator rounds `fmuladd` alike whether it folds it or not, and a clone has none. */
static bool has_inexact_call(const struct fs_body *body) {
  fs_each_node (node, body)
    if (fs_is_call(node) && fs_is_inexact_call(node->value) &&
        !fs_calls_named(node->value, "llvm.fmuladd"))
      return true;
  return false;
}

/* Whether inlining could turn a tail call into a plain call. A stack slot, such as a by-value
 * struct's copy, may force the caller to realign its frame, which prevents tail calls. A tail call
 * inside the clone may be lost too. */
static bool may_spoil_tail_call(const struct fs_body *clone) {
  bool is_jumped_to = false;
  fs_each_use (use, clone->function)
    is_jumped_to |= LLVMIsACallInst(LLVMGetUser(use)) && LLVMIsTailCall(LLVMGetUser(use));
  for (fs_id id = 0; id < clone->parameter_count; id++)
    if (fs_attribute(clone->function, id + 1, "byval"))
      return true;
  fs_each_node (node, clone)
    if (node->opcode == LLVMAlloca || (is_jumped_to && node->opcode == LLVMCall &&
                                       fs_is_real_call(node) && LLVMIsTailCall(node->value)))
      return true;
  return false;
}

static bool holds_label(LLVMValueRef user) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
    if (LLVMIsABlockAddress(operand) ||
        (LLVMIsAConstant(operand) && !LLVMIsAGlobalValue(operand) && holds_label(operand)))
      return true;
  }
  return false;
}

/* With retpolines, LLVM replaces a function's labels by numbers as it compiles it, and code that it
 * has compiled already keeps their addresses. A clone is compiled last, but its caller is not. */
static bool names_label(LLVMValueRef clone) {
  fs_each_in_function (instruction, clone)
    if (holds_label(instruction))
      return true;
  return false;
}

static bool may_inline(const struct inliner *inliner, const struct fs_body *caller,
                       const struct fs_body *clone) {
  struct fs_program *program = inliner->program;
  const struct fs_body *origin = origin_of(inliner, caller->function);
  return origin && caller->function != clone->function &&
         fs_outside_of(program, origin->function).module ==
             fs_outside_of(program, origin_of(inliner, clone->function)->function).module &&
         (origin->function != caller->function || fs_may_hold_guard(origin)) &&
         !fs_llvm_is_deferred(caller->function) && !has_inexact_call(caller) &&
         fs_may_inline(caller, clone);
}

/* What the caller would grow by, or a negative number if it cannot take the clone. */
static int64_t growth_of(struct inliner *inliner, LLVMValueRef caller,
                         const struct fs_body *clone) {
  struct fs_program *program = inliner->program;
  const struct fs_body *body = fs_index(program, inliner->arena, caller);
  bool may = inliner->fuel > 0 && may_inline(inliner, body, clone);
  fs_llvm_forget(program->llvm, caller);
  if (!may)
    return -1;
  inliner->fuel -= 2 * body->node_count + clone->node_count;
  struct fs_padding padding = inliner->trials->padding;
  LLVMValueRef draft = fs_llvm_draft(caller, NULL, 0);
  struct fs_code_size before = fs_code_size(program, padding, draft), after = {0};
  if (fs_llvm_inline_all(draft, clone->function))
    after = fs_code_size(program, padding, draft);
  LLVMDeleteFunction(draft);
  const struct fs_body *origin = origin_of(inliner, caller);
  struct fs_code_size *original = &inliner->trials->sizes[origin->unit];
  if (!original->compiled)
    *original = before;
  if (!before.compiled || !after.compiled || fs_draws_frame_warning(caller, after.frame_bytes) ||
      !fs_fits_stack(NULL, origin, caller, original->frame_bytes, after.frame_bytes))
    return -1;
  return fs_max(fs_growth_between(before, after), 0);
}

/* The functions that call the clone. Empty if there are too many calls, or one forbids inlining. */
static fs_values callers_of(const struct inliner *inliner, LLVMValueRef clone, bool is_region) {
  fs_values callers = {0};
  struct fs_map seen = {0};
  int calls = 0;
  fs_each_use (use, clone) {
    LLVMValueRef call = LLVMGetUser(use);
    if (++calls > MOST_CALLS || fs_callee_of(call) != clone ||
        (!is_region && fs_has(call, "noinline")))
      return (fs_values){0};
    if (fs_set_add(inliner->arena, &seen, (uintptr_t)fs_function_of(call)))
      fs_push(inliner->arena, callers, fs_function_of(call));
  }
  return callers;
}

static void try_inlining(struct inliner *inliner, const struct fs_clone *clone) {
  struct fs_program *program = inliner->program;
  fs_values callers =
      callers_of(inliner, clone->function, fs_unit_of(&program->graph, clone->spec)->region);
  const struct fs_body *body = fs_index(program, inliner->arena, clone->function);
  fs_llvm_forget(program->llvm, clone->function);
  if (!callers.count || has_inexact_call(body) || may_spoil_tail_call(body) ||
      names_label(clone->function) || inliner->fuel <= 0)
    return;
  int64_t room_bytes =
      program->options->stress
          ? INT32_MAX
          : fs_code_size(program, inliner->trials->padding, clone->function).least_bytes +
                inliner->trials->inlining_bytes;
  fs_each (caller, callers) {
    int64_t bytes = growth_of(inliner, *caller, body);
    room_bytes -= bytes;
    if (bytes < 0 || room_bytes < 0)
      return;
  }
  fs_each (caller, callers) {
    fs_llvm_inline_all(*caller, clone->function);
    if (origin_of(inliner, *caller)->function == *caller)
      fs_note_edit(program->link->edits, FS_REPLACED, *caller, NULL);
  }
  fs_llvm_drop_body(clone->function);
}

/* A front only jumps to its clone, so inlining saves nothing there. Training needs the calls to
 * stay, in order to count clones and switch them off. */
static bool is_worth_inlining(const struct fs_program *program, const struct fs_clone *clone) {
  const struct fs_spec *spec = fs_spec(&program->graph, clone->spec);
  const struct fs_region *region = fs_region_of(program, spec->unit);
  if (program->options->count_clones || (region ? fs_is_whole(region) : clone->on != NULL))
    return false;
  return program->options->stress ? fs_mix(program->options->stress_seed + spec->id) % 2
                                  : fs_is_short(program, spec);
}

void fs_inline_clones(const struct fs_trials *trials, fs_ids clones, const struct fs_map *origins) {
  fs_scratch(scratch);
  struct inliner inliner = {trials, trials->program, origins, &scratch, FS_TRIAL_FUEL};
  for (uint32_t i = clones.count; i-- > 0;) /* callees first */
    if (is_worth_inlining(trials->program, fs_clone_of(trials, clones.at[i])))
      try_inlining(&inliner, fs_clone_of(trials, clones.at[i]));
}
