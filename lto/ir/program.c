/* The program's lifetime, its look-ups, and small questions about values. */
#include "lto/ir/program.h"

#include "lto/core/tuning.h"
#include "lto/ir/body.h"
#include "lto/ir/region.h"

#include <string.h>

static int by_name(const void *a, const void *b) {
  const struct fs_body *x = *(struct fs_body *const *)a, *y = *(struct fs_body *const *)b;
  int order = strcmp(fs_name(x->function), fs_name(y->function));
  return order ? order : fs_order(x->unit, y->unit);
}

void fs_program_open(struct fs_program *program, LLVMModuleRef module, const struct fs_host *host) {
  *program = (struct fs_program){.module = module,
                                 .context = LLVMGetModuleContext(module),
                                 .layout = LLVMGetModuleDataLayout(module),
                                 .host = host,
                                 .options = host->options,
                                 .llvm = fs_llvm_open(module, host->machine),
                                 .graph.arena = &program->arena,
                                 .last_function = LLVMGetLastFunction(module),
                                 .last_global = LLVMGetLastGlobal(module)};
  program->tag_kind = LLVMGetMDKindIDInContext(program->context, "tbaa", 4);
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function))
      fs_map_put(&program->arena, &program->imports, (uintptr_t)function, 0);
    if (LLVMIsDeclaration(function) || LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
      continue;
    struct fs_body *body = fs_index(program, &program->arena, function);
    body->unit = program->bodies.count;
    fs_attend(body);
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
  fs_arena_free(&program->flow.arena);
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

void fs_attend(const struct fs_body *body) {
  LLVMValueRef *analysed = body->program->analysed, pushed = body->function;
  if (body->unit == FS_NONE) /* a trial tidies up after itself */
    return;
  for (int i = 0; i < FS_MOST_ANALYSED && pushed; i++) {
    LLVMValueRef next = analysed[i];
    analysed[i] = pushed;
    pushed = next == body->function ? NULL : next;
  }
  if (pushed)
    fs_llvm_forget(body->program->llvm, pushed);
}

struct fs_outside fs_outside_of(const struct fs_program *program, LLVMValueRef function) {
  const struct fs_rest *rest = program->host->rest;
  if (rest)
    return rest->outside(rest->context, function);
  if (fs_is_local(function))
    return (struct fs_outside){0};
  return (struct fs_outside){true, strcmp(fs_name(function), "main") ? FS_EXPORTED_HEAT : 1};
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

const char *fs_name(LLVMValueRef value) {
  size_t length;
  return LLVMGetValueName2(value, &length);
}

LLVMAttributeRef fs_attribute(LLVMValueRef function_or_call, unsigned index, const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  if (LLVMIsAFunction(function_or_call))
    return kind ? LLVMGetEnumAttributeAtIndex(function_or_call, index, kind)
                : LLVMGetStringAttributeAtIndex(function_or_call, index, name,
                                                (unsigned)strlen(name));
  LLVMAttributeRef own = kind ? LLVMGetCallSiteEnumAttribute(function_or_call, index, kind) : NULL;
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(function_or_call));
  return own || !callee ? own : fs_attribute(callee, index, name);
}

bool fs_has(LLVMValueRef function_or_call, const char *attribute) {
  return fs_attribute(function_or_call, (unsigned)LLVMAttributeFunctionIndex, attribute);
}

bool fs_is_local(LLVMValueRef global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool fs_is_pointer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

bool fs_is_scalar(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind:
    return LLVMGetIntTypeWidth(type) <= 64;
  case LLVMPointerTypeKind:
    return LLVMGetPointerAddressSpace(type) == 0;
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind:
    return true;
  default:
    return false;
  }
}

int64_t fs_bytes_of(const struct fs_program *program, LLVMTypeRef type) {
  return fs_llvm_is_fixed_size(type) ? (int64_t)LLVMStoreSizeOfType(program->layout, type) : 0;
}

bool fs_calls_named(LLVMValueRef instruction, const char *prefix) {
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
  return callee && !strncmp(fs_name(callee), prefix, strlen(prefix));
}
