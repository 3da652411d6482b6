#include "lto/ir/program.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/ir/region.h"

#include <string.h>

/* Functions whose LLVM analyses stay cached. Those of even a tiny one take 80 KB. */
enum { MOST_ANALYSED = 8 };

static int by_name(const void *a, const void *b) {
  const struct fs_body *x = *(struct fs_body *const *)a, *y = *(struct fs_body *const *)b;
  int order = strcmp(fs_name(x->function), fs_name(y->function));
  return order ? order : fs_order(x->unit, y->unit);
}

void fs_program_open(struct fs_program *program, LLVMModuleRef module, const struct fs_link *link) {
  *program = (struct fs_program){.module = module,
                                 .context = LLVMGetModuleContext(module),
                                 .layout = LLVMGetModuleDataLayout(module),
                                 .link = link,
                                 .options = link->options,
                                 .llvm = fs_open_llvm(module, link->machine, MOST_ANALYSED),
                                 .graph.arena = &program->arena};
  program->tag_kind = LLVMGetMDKindIDInContext(program->context, "tbaa", 4);
  fs_each_function (function, module) {

    if (!fs_is_defined_here(function))
      continue;
    struct fs_body *body = fs_index(program, &program->arena, function);
    body->unit = program->bodies.count;

    program->instructions += body->node_count - body->parameter_count;
    program->size_cost += body->size_cost;
    fs_push(&program->arena, program->bodies, body);
  }
  /* So that the order of the link's inputs does not decide between equal candidates. */
  fs_sort(program->bodies, by_name);
  fs_each (body, program->bodies) {
    (*body)->unit = fs_add_unit(&program->graph);
    fs_map_put(&program->arena, &program->units, (uintptr_t)(*body)->function, (*body)->unit);
  }
}

void fs_program_close(struct fs_program *program) {
  fs_llvm_close(program->llvm);

  fs_arena_free(&program->arena);
}

struct fs_body *fs_body_of(const struct fs_program *program, LLVMValueRef function) {
  fs_id unit = fs_map_get(&program->units, (uintptr_t)function);
  return unit == FS_NONE ? NULL : program->bodies.at[unit];
}

struct fs_region *fs_region_of(const struct fs_program *program, fs_id unit) {
  return unit < program->bodies.count ? NULL : program->regions.at[unit - program->bodies.count];
}

struct fs_body *fs_host_of(const struct fs_program *program, fs_id unit) {
  return unit < program->bodies.count ? program->bodies.at[unit]
                                      : fs_region_of(program, unit)->body;
}

struct fs_outside fs_outside_of(const struct fs_program *program, LLVMValueRef global) {
  const struct fs_rest *rest = program->link->rest;
  if (rest)
    return rest->outside(rest->context, global);
  if (fs_is_local(global) || LLVMIsDeclaration(global))
    return (struct fs_outside){0};
  return (struct fs_outside){true, strcmp(fs_name(global), "main") ? FS_EXPORTED_HEAT : 1,
                             .kept = fs_is_root(&program->link->traits, fs_name(global),
                                                LLVMGetVisibility(global) == LLVMHiddenVisibility)};
}

fs_id fs_constant_id(struct fs_program *program, LLVMValueRef constant) {
  fs_id id = fs_map_get(&program->constant_ids, (uintptr_t)constant);
  if (id != FS_NONE)
    return id;
  fs_map_put(&program->arena, &program->constant_ids, (uintptr_t)constant,
             program->constants.count);
  fs_push(&program->arena, program->constants, constant);
  return program->constants.count - 1;
}

int64_t fs_bytes_of(const struct fs_program *program, LLVMTypeRef type) {
  return fs_llvm_is_fixed_size(type) ? (int64_t)LLVMStoreSizeOfType(program->layout, type) : 0;
}
