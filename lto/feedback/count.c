#include "lto/feedback/count.h"

#include "lto/bridge/edit.h"
#include "lto/ir/region.h"
#include "lto/profile/instrument.h"
#include "lto/profile/use.h"

#include <string.h>

/* The rewrite splits, moves and deletes blocks. Meanwhile, a call to this function marks where each
 * region's guard stands. Its argument is the region's unit. */
#define BOOKMARK "funcspec.bookmark"

struct counter {
  struct fs_program *program;
  const struct fs_trials *trials;
  fs_ids clones;
  struct fs_map entries; /* a clone's function -> its spec */
};
typedef fs_vec(struct fs_probe) probe_list;

static void add_bookmarks(const struct counter *counter) {
  struct fs_program *program = counter->program;
  LLVMTypeRef unit_type = LLVMInt32TypeInContext(program->context),
              type =
                  LLVMFunctionType(LLVMVoidTypeInContext(program->context), &unit_type, 1, false);
  LLVMValueRef bookmark = LLVMAddFunction(program->module, BOOKMARK, type);
  fs_builder(builder, program->context);
  struct fs_map marked = {0};
  fs_each (clone, counter->clones) {
    fs_id unit = fs_spec(&program->graph, *clone)->unit;
    const struct fs_region *region = fs_region_of(program, unit);
    if (!region || !fs_set_add(&program->arena, &marked, unit))
      continue;
    LLVMPositionBuilderBefore(builder, region->body->nodes[region->start].value);
    LLVMBuildCall2(builder, type, bookmark, (LLVMValueRef[]){LLVMConstInt(unit_type, unit, false)},
                   1, "");
  }
}

static void add_probe(const struct counter *counter, probe_list *probes, LLVMValueRef before,
                      const char *kind, LLVMValueRef clone) {
  struct fs_arena *arena = &counter->program->arena;
  const char *label = fs_format(arena, "%s%s", kind, fs_name(clone));
  fs_push(arena, *probes,
          {probes->count, before, 1, {{fs_hash(0, label, strlen(label)), .label = label}}});
}

/* Where a region's guard stands. One that became a front has left its bookmark in the old body. */
static LLVMValueRef guard_in(LLVMValueRef function, fs_id unit) {
  LLVMValueRef bookmark = LLVMGetNamedFunction(LLVMGetGlobalParent(function), BOOKMARK);
  fs_each_use (use, bookmark) {
    LLVMValueRef call = LLVMGetUser(use);
    if (LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)) == unit &&
        fs_function_of(call) == function)
      return call;
  }
  return fs_llvm_gather_allocas(function);
}

static bool is_called_in(LLVMValueRef callee, LLVMValueRef function) {
  fs_each_use (use, callee)
    if (LLVMIsACallInst(LLVMGetUser(use)) &&
        LLVMGetBasicBlockParent(LLVMGetInstructionParent(LLVMGetUser(use))) == function)
      return true;
  return false;
}

static probe_list probes_of(const struct counter *counter, LLVMValueRef function) {
  probe_list probes = {0};
  if (fs_map_has(&counter->entries, (uintptr_t)function))
    add_probe(counter, &probes, fs_llvm_gather_allocas(function), FS_ENTRIES_LABEL, function);
  fs_each (id, counter->clones) {
    fs_id unit = fs_spec(&counter->program->graph, *id)->unit;
    LLVMValueRef clone = fs_clone_of(counter->trials, *id)->function;
    if (fs_region_of(counter->program, unit) && is_called_in(clone, function))
      add_probe(counter, &probes, guard_in(function, unit), FS_GUARD_LABEL, clone);
  }
  return probes;
}

static void remove_bookmarks(LLVMModuleRef module) {
  LLVMValueRef bookmark = LLVMGetNamedFunction(module, BOOKMARK);
  if (!bookmark) /* the rewrite has swept it away */
    return;
  for (LLVMUseRef use; (use = LLVMGetFirstUse(bookmark));)
    LLVMInstructionEraseFromParent(LLVMGetUser(use));
  LLVMDeleteFunction(bookmark);
}

bool fs_rewrite_with_counts(const struct fs_trials *trials, struct fs_plan *plan) {
  struct fs_program *program = trials->program;
  struct counter counter = {program, trials, .clones = fs_plan_effects(plan).clones};
  add_bookmarks(&counter);
  fs_rewrite(trials, plan);
  fs_each (id, counter.clones)
    fs_map_put(&program->arena, &counter.entries, (uintptr_t)fs_clone_of(trials, *id)->function,
               *id);

  struct fs_instrumenter *instrumenter =
      fs_instrument_begin(&program->arena, program->module, program->link);
  for (LLVMValueRef at = LLVMGetFirstFunction(program->module); instrumenter && at;
       at = LLVMGetNextFunction(at)) {
    probe_list probes = probes_of(&counter, at);
    if (probes.count)
      fs_instrument_function(instrumenter, at, probes.at, probes.count);
  }
  bool good = instrumenter &&
              fs_instrument_finish(instrumenter, fs_counts_path(&program->arena, program->link));
  remove_bookmarks(program->module);
  return good;
}
