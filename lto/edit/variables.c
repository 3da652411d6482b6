#include "lto/edit/edit.h"

#include "lto/bridge/edit.h"

/* Whether the variable is only loaded and stored by name. In a slice, that cannot be known. */
static bool is_only_named(struct fs_program *program, LLVMValueRef variable) {
  if (!LLVMIsAGlobalVariable(variable) || !fs_is_local(variable) || program->link->rest)
    return false;
  if (!fs_map_has(&program->only_named, (uintptr_t)variable)) {
    const char *section = LLVMGetSection(variable);
    bool named = !fs_assembly_names(&program->assembly, variable) && !(section && *section);
    fs_each_use (use, variable) {
      LLVMValueRef user = LLVMGetUser(use);
      named = named && fs_accessed_pointer(user) == variable &&
              (LLVMIsALoadInst(user) || LLVMGetOperand(user, 0) != variable);
    }
    fs_map_put(&program->arena, &program->only_named, (uintptr_t)variable, named);
  }
  return fs_map_get(&program->only_named, (uintptr_t)variable);
}

void fs_separate_variables(struct fs_program *program, LLVMValueRef clone) {
  fs_scratch(scratch);
  fs_values named = {0}, others = {0};
  fs_each_in_function (access, clone) {
    LLVMValueRef pointer = fs_accessed_pointer(access);
    if (pointer && is_only_named(program, pointer))
      fs_push(&scratch, named, access);
    else if (pointer)
      fs_push(&scratch, others, access);
  }
  if (named.count)
    fs_llvm_separate(named.at, named.count, others.at, others.count);
}
