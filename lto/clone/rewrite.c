#include "lto/clone/rewrite.h"

#include "lto/bridge/analysis.h"
#include "lto/bridge/edit.h"
#include "lto/clone/emit_guard.h"
#include "lto/ir/edits.h"

fs_guarded_hosts fs_find_hosts(const struct fs_program *program, fs_ids clones,
                               struct fs_arena *arena) {
  fs_guarded_hosts hosts = {0};
  struct fs_map indices = {0};
  fs_each (clone, clones) {
    fs_id unit = fs_spec(&program->graph, *clone)->unit;
    struct fs_body *host = fs_host_of(program, unit);
    if (host->unit == unit)
      continue;
    fs_id index = fs_map_get(&indices, host->unit);
    if (index >= hosts.count) {
      index = hosts.count;
      fs_map_put(arena, &indices, host->unit, index);
      fs_push(arena, hosts, {.host = host});
    }
    fs_push(arena, hosts.at[index].specs, *clone);
  }
  return hosts;
}

void fs_set_callee(LLVMValueRef call, LLVMValueRef callee) {
  LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1, callee);
}

/* `original` is the function that makes the calls, or null if a clone does. */
static void redirect(const struct fs_trials *trials, const struct fs_plan *plan, fs_calls calls,
                     LLVMValueRef original) {
  fs_each (call, calls) {
    const struct fs_clone *clone = fs_clone_of(trials, fs_target(plan, call->request));
    if (!clone)
      continue;
    fs_set_callee(call->instruction, clone->function);
    if (original)
      fs_note_edit(trials->program->link->edits, FS_REDIRECTED, original, call->instruction);
  }
}

static void drop_body(const struct fs_program *program, LLVMValueRef function) {
  fs_llvm_forget(program->llvm, function);
  fs_llvm_drop_body(function);
}

/* Trials have left clones, declarations and tables at the end of the module. */
static void sweep(const struct fs_trials *trials) {
  const struct fs_program *program = trials->program;
  for (LLVMValueRef global = LLVMGetLastGlobal(program->module), before;
       global != trials->last_global; global = before) {
    before = LLVMGetPreviousGlobal(global);
    if (fs_llvm_is_unused(global))
      LLVMDeleteGlobal(global);
  }
  for (LLVMValueRef function = LLVMGetLastFunction(program->module), before;
       function != trials->last_function; function = before) {
    before = LLVMGetPreviousFunction(function);
    if (LLVMIsDeclaration(function) && fs_llvm_is_unused(function))
      LLVMDeleteFunction(function);
  }
}

void fs_rewrite(const struct fs_trials *trials, struct fs_plan *plan) {
  struct fs_program *program = trials->program;
  struct fs_arena *arena = &program->arena;
  struct fs_plan_effects effects = fs_plan_effects(plan);
  struct fs_edits *edits = program->link->edits;
  struct fs_map origins = {0};
  fs_each (body, program->bodies)
    redirect(trials, plan, (*body)->calls, (*body)->function);
  fs_each (spec, effects.clones) {
    const struct fs_clone *clone = fs_clone_of(trials, *spec);
    redirect(trials, plan, clone->calls, NULL);
    fs_map_put(arena, &origins, (uintptr_t)clone->function,
               fs_host_of(program, fs_spec(&program->graph, *spec)->unit)->unit);
  }
  fs_guarded_hosts hosts = fs_find_hosts(program, effects.clones, arena);
  fs_each (guarded, hosts) {
    LLVMValueRef host = guarded->host->function;
    LLVMValueRef generic = fs_insert_guards(trials, guarded->host, guarded->specs, host,
                                            fs_node_values(guarded->host, arena));
    fs_note_edit(edits, FS_REPLACED, host, NULL);
    if (!generic)
      continue;
    fs_note_edit(edits, FS_ADDED, host, generic);
    fs_map_put(arena, &origins, (uintptr_t)generic, guarded->host->unit);
  }

  fs_values removed = {0};
  fs_each (spec, effects.removed) {
    LLVMValueRef original = program->bodies.at[fs_spec(&program->graph, *spec)->unit]->function;
    fs_push(arena, removed, original);
    fs_note_edit(edits, FS_REMOVED, original, NULL);
    drop_body(program, original);
  }
  fs_each (clone, trials->clones)
    if (!plan->chosen[(*clone)->spec])
      drop_body(program, (*clone)->function);
  fs_inline_clones(trials, effects.clones, &origins);
  fs_each (spec, effects.clones) {
    LLVMValueRef clone = fs_clone_of(trials, *spec)->function;
    if (!LLVMIsDeclaration(clone))
      fs_note_edit(edits, FS_ADDED,
                   program->bodies.at[fs_map_get(&origins, (uintptr_t)clone)]->function, clone);
  }
  sweep(trials);
  fs_each (function, removed)
    LLVMDeleteFunction(*function);
}
