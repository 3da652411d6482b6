#include "lto/clone/clone.h"

struct fs_trials fs_trials_begin(struct fs_program *program, struct fs_analysis *analysis) {
  struct fs_trials trials = {
      program, analysis,
      .sizes = fs_new(&program->arena, struct fs_code_size, program->bodies.count),
      .last_function = LLVMGetLastFunction(program->module),
      .last_global = LLVMGetLastGlobal(program->module)};
  fs_each_function (function, program->module)
    if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
        LLVMGetLinkage(function) != LLVMExternalWeakLinkage) {
      fs_set_add(&program->arena, &trials.imports, (uintptr_t)function);
      trials.has_plt |= !LLVMGetIntrinsicID(function) && !fs_has(function, "nonlazybind") &&
                        !fs_has(function, FS_UNSEEN_BODY) && !fs_is_address_taken(function);
    }
  return trials;
}

struct fs_clone *fs_add_clone(struct fs_trials *trials, fs_id spec) {
  struct fs_arena *arena = &trials->program->arena;
  struct fs_clone *clone = fs_new(arena, struct fs_clone, 1);
  clone->spec = spec;
  fs_map_put(arena, &trials->clone_ids, spec, trials->clones.count);
  fs_push(arena, trials->clones, clone);
  return clone;
}

struct fs_clone *fs_clone_of(const struct fs_trials *trials, fs_id spec) {
  fs_id index = fs_map_get(&trials->clone_ids, spec);
  return index == FS_NONE ? NULL : trials->clones.at[index];
}
