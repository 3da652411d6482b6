#include "lto/legal/legal.h"

#include <llvm-c/Comdat.h>
#include <string.h>

struct marker {
  struct fs_program *program;
  struct fs_arena arena;
  fs_values pending;
  struct fs_table in_script; /* the sections that the linker script keeps, and its entry point */
};

static void mark(struct marker *marker, LLVMValueRef value) {
  struct fs_program *program = marker->program;
  if (LLVMIsAConstant(value) && !LLVMIsAConstantInt(value) &&
      fs_set_add(&program->arena, &program->kept, (uintptr_t)value))
    fs_push(&marker->arena, marker->pending, value);
}

static void mark_operands(struct marker *marker, LLVMValueRef user) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++)
    mark(marker, LLVMGetOperand(user, (unsigned)i));
}

const char *fs_read_script(struct fs_arena *arena, const char *path) {
  LLVMMemoryBufferRef file;
  char *problem = NULL;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &problem)) {
    LLVMDisposeMessage(problem);
    return "";
  }
  const char *text =
      fs_format(arena, "%.*s", (int)LLVMGetBufferSize(file), LLVMGetBufferStart(file));
  LLVMDisposeMemoryBuffer(file);
  return text;
}

/* Takes the words in the innermost parentheses of KEEP(*(...)) and ENTRY(...). The linker may find
 * a script that cannot be read here. That gives fewer roots, which is safe. */
static void read_script(struct marker *marker, const char *path) {
  const char *text = fs_read_script(&marker->arena, path);
  for (bool keeping = false; text && *text;) {
    size_t length = strcspn(text, " \t\r\n()/");
    if (!strncmp(text, "/*", 2)) {
      text = strstr(text, "*/");
      continue;
    }
    if (keeping && length)
      fs_intern(&marker->arena, &marker->in_script, text, length);
    keeping = *text != ')' && (keeping || (length == 4 && !strncmp(text, "KEEP", 4)) ||
                               (length == 5 && !strncmp(text, "ENTRY", 5)));
    text += fs_max(length, 1);
  }
}

static bool is_in_script(const struct marker *marker, const char *name) {
  return name && fs_find_key(&marker->in_script, name, strlen(name)) != FS_NONE;
}

static void mark_roots(struct marker *marker, LLVMValueRef first,
                       LLVMValueRef (*next)(LLVMValueRef)) {
  for (LLVMValueRef global = first; global; global = next(global))
    if (fs_outside_of(marker->program, global).kept ||
        is_in_script(marker, LLVMGetSection(global)) ||
        (!fs_is_local(global) && is_in_script(marker, fs_name(global))))
      mark(marker, global);
}

/* Follows references from the linker's roots, as its own garbage collection will. */
static void find_kept(struct fs_program *program) {
  struct marker marker = {.program = program};
  if (program->link->traits.script)
    read_script(&marker, program->link->traits.script);
  mark_roots(&marker, LLVMGetFirstFunction(program->module), LLVMGetNextFunction);
  mark_roots(&marker, LLVMGetFirstGlobal(program->module), LLVMGetNextGlobal);
  mark_roots(&marker, LLVMGetFirstGlobalAlias(program->module), LLVMGetNextGlobalAlias);
  mark_roots(&marker, LLVMGetFirstGlobalIFunc(program->module), LLVMGetNextGlobalIFunc);
  while (marker.pending.count) {
    LLVMValueRef value = fs_pop(marker.pending);
    if (LLVMIsAGlobalValue(value) && LLVMGetLinkage(value) == LLVMAvailableExternallyLinkage)
      continue;
    mark_operands(&marker, value);
    const struct fs_body *body = fs_body_of(program, value);
    if (body)
      fs_each_node (node, body)
        mark_operands(&marker, node->value);
  }
  fs_arena_free(&marker.arena);
}

/* These often compile to nothing, or become part of another instruction. */
static bool has_no_code_of_its_own(LLVMValueRef instruction) {
  return LLVMIsAPHINode(instruction) || LLVMIsACastInst(instruction) ||
         LLVMIsAFreezeInst(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
         LLVMIsAAllocaInst(instruction) || LLVMIsAIntrinsicInst(instruction);
}

/* Callees and constant data are left out, since they may be folded too. */
uint32_t fs_hash_shape(LLVMValueRef function) {
  uint64_t hash = 0;
  fs_each_in_function (instruction, function) {
    if (has_no_code_of_its_own(instruction))
      continue;
    hash = fs_mix(hash + LLVMGetInstructionOpcode(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
      LLVMValueRef operand = LLVMGetOperand(instruction, (unsigned)i);
      if (LLVMIsAConstantInt(operand) && fs_is_scalar(LLVMTypeOf(operand)))
        hash += fs_mix((uint64_t)LLVMConstIntGetSExtValue(operand)) - fs_mix(0);
      else if (LLVMIsAGlobalVariable(operand) && !LLVMIsGlobalConstant(operand))
        hash += fs_hash(0, fs_name(operand), strlen(fs_name(operand)));
    }
  }
  return (uint32_t)hash;
}

static void find_foldable(struct fs_program *program) {
  fs_scratch(scratch);
  struct fs_map first_units = {0}; /* by shape */
  fs_each (each, program->bodies) {
    LLVMValueRef function = (*each)->function;
    uint64_t shape = fs_hash_shape(function) + 1ULL;
    fs_id first = fs_map_get(&first_units, shape);
    if (first == FS_NONE)
      fs_map_put(&scratch, &first_units, shape, (*each)->unit);
    else
      fs_set_add(&program->arena, &program->foldable,
                 (uintptr_t)program->bodies.at[first]->function);
    if (first != FS_NONE || fs_outside_of(program, function).repeated)
      fs_set_add(&program->arena, &program->foldable, (uintptr_t)function);
  }
}

void fs_foresee_linker(struct fs_program *program) {
  const struct fs_traits *traits = &program->link->traits;
  if (traits->collects)
    find_kept(program);
  if (traits->folding && !traits->relocatable)
    find_foldable(program);
  fs_each (body, program->bodies)
    fs_body_unit(*body)->pinned |= fs_may_be_discarded(program, (*body)->function) ||
                                   fs_may_be_folded(program, (*body)->function);
}

bool fs_may_be_discarded(const struct fs_program *program, LLVMValueRef global) {
  return program->link->traits.collects && LLVMIsAGlobalValue(global) &&
         !fs_map_has(&program->kept, (uintptr_t)global);
}

bool fs_may_be_folded(const struct fs_program *program, LLVMValueRef function) {
  return fs_map_has(&program->foldable, (uintptr_t)function);
}

static bool has_tied_operand(LLVMValueRef user) {
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    LLVMValueRef operand = LLVMGetOperand(user, (unsigned)i);
    if (LLVMIsAConstant(operand) && fs_is_tied_to_comdat(operand))
      return true;
  }
  return false;
}

static bool is_in_discardable_comdat(LLVMValueRef object) {
  LLVMComdatRef comdat = LLVMGetComdat(object);
  return comdat && LLVMGetComdatSelectionKind(comdat) != LLVMNoDeduplicateComdatSelectionKind;
}

bool fs_is_tied_to_comdat(LLVMValueRef constant) {
  if (!LLVMIsAGlobalValue(constant))
    return has_tied_operand(constant);
  if (!fs_is_local(constant))
    return false;
  return LLVMIsAGlobalObject(constant) ? is_in_discardable_comdat(constant)
                                       : has_tied_operand(constant);
}

bool fs_needs_its_comdat(LLVMValueRef function) {
  if (!is_in_discardable_comdat(function))
    return false;
  fs_each_in_function (at, function)
    if (has_tied_operand(at))
      return true;
  return false;
}
