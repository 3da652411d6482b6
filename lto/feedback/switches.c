#include "lto/feedback/switches.h"

#include "lto/bridge/edit.h"
#include "lto/clone/emit_guard.h"
#include "lto/ir/edits.h"
#include "lto/ir/region.h"
#include "lto/profile/data/profile.h"

#include <string.h>

/* Adds a clone's switch: a byte, followed by its name and the mark of an instrumented file.
 * Training finds and removes every copy by that mark. Under stress, half of the switches start
 * off. */
static LLVMValueRef add_switch(struct fs_program *program, const struct fs_clone *clone) {
  const struct fs_options *options = program->options;
  char *text = fs_format(&program->arena, "\1" FS_SWITCH_MARK "%s\n" FS_INSTRUMENTED_MARK "%s",
                         fs_name(clone->function), options->switch_clones);
  size_t length = strlen(text);
  text[0] = (char)(!options->stress || fs_mix(options->stress_seed + clone->spec) % 2);
  LLVMValueRef bytes = LLVMConstStringInContext2(program->context, text, length, false);
  LLVMValueRef global = LLVMAddGlobal(program->module, LLVMTypeOf(bytes), "funcspec.switch");
  LLVMSetInitializer(global, bytes);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  return global;
}

/* The function that would get the clone's calls if the plan lacked it. */
static LLVMValueRef stand_in_for(struct fs_planner *planner, fs_id spec) {
  planner->plan.chosen[spec] = false;
  const struct fs_clone *broader = fs_clone_of(planner->trials, fs_target(&planner->plan, spec));
  planner->plan.chosen[spec] = true;
  struct fs_program *program = planner->program;
  return broader ? broader->function
                 : fs_host_of(program, fs_spec(&program->graph, spec)->unit)->function;
}

/* Returns a new block of `front`, which passes all of its arguments on. */
static LLVMBasicBlockRef add_jump(struct fs_program *program, LLVMBuilderRef builder,
                                  LLVMValueRef front, LLVMValueRef callee) {
  LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(program->context, front, "");
  LLVMValueRef *arguments = fs_new(&program->arena, LLVMValueRef, LLVMCountParams(front));
  LLVMGetParams(front, arguments);
  LLVMPositionBuilderAtEnd(builder, block);
  LLVMValueRef call = LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments,
                                     LLVMCountParams(front), "");
  fs_llvm_agree_with_callee(call);
  LLVMSetTailCall(call, true);
  if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
    LLVMBuildRetVoid(builder);
  else
    LLVMBuildRet(builder, call);
  return block;
}

/* A clone that is called directly has no guard. Its symbol becomes a front that tests the switch,
 * so the test costs the same whether the clone is on or off. */
static void add_front(struct fs_planner *planner, const struct fs_clone *clone) {
  struct fs_program *program = planner->program;
  LLVMValueRef front = clone->function, body = fs_llvm_move_body(front, ".on");
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(program->context);
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(program->context, front, ""),
                    on = add_jump(program, builder, front, body),
                    off = add_jump(program, builder, front, stand_in_for(planner, clone->spec));
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMBuildCondBr(builder, fs_read_switch(builder, clone), on, off);
  LLVMDisposeBuilder(builder);
  fs_note_edit(program->link->edits, FS_ADDED,
               fs_host_of(program, fs_spec(&program->graph, clone->spec)->unit)->function, body);
}

void fs_add_switches(struct fs_planner *planner) {
  struct fs_program *program = planner->program;
  fs_each (unit, program->graph.units)
    (*unit)->pinned |= !(*unit)->region;
  fs_reprice(planner);
  fs_ids clones = fs_plan_effects(&planner->plan).clones;
  fs_each (id, clones) {
    struct fs_clone *clone = fs_clone_of(planner->trials, *id);
    clone->on = add_switch(program, clone);
    if (!fs_region_of(program, fs_spec(&program->graph, *id)->unit))
      add_front(planner, clone);
  }
}
