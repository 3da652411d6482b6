/* clang lists annotated functions in one global. It marks an annotated parameter by a call on the
 * stack slot that the parameter is stored to, and then, as a rule, deletes that store as dead. */
#include "lto/legal/legal.h"

#include "lto/ir/slots.h"

#include <string.h>

static bool says(LLVMValueRef global, const char *annotation) {
  LLVMValueRef text = LLVMIsAGlobalVariable(global) ? LLVMGetInitializer(global) : NULL;
  size_t length;
  if (!text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
    return false;
  const char *bytes = LLVMGetAsString(text, &length);
  return length == strlen(annotation) + 1 && !memcmp(bytes, annotation, length);
}

static void annotate(struct fs_program *program, LLVMValueRef function, LLVMValueRef text) {
  const struct fs_body *body = fs_body_of(program, function);
  if (!body)
    return;
  struct fs_unit *unit = fs_body_unit(body);
  if (says(text, "funcspec_never"))
    unit->refusal = FS_REASON_NEVER;
  if (says(text, "funcspec_always"))
    for (fs_id parameter = 0; parameter < body->parameter_count; parameter++)
      fs_push(&program->arena, unit->always_slots, parameter);
}

/* An annotation also holds for the copies that LLVM's specializer has made, found by name. */
static void read_function_annotation(struct fs_program *program, LLVMValueRef entry,
                                     fs_values copies) {
  if (!LLVMIsAConstantStruct(entry))
    return;
  LLVMValueRef function = LLVMGetOperand(entry, 0), text = LLVMGetOperand(entry, 1);
  annotate(program, function, text);
  size_t length = strcspn(fs_name(function), ".");
  fs_each (copy, copies)
    if (!strncmp(fs_name(*copy), fs_name(function), length) && fs_name(*copy)[length] == '.')
      annotate(program, *copy, text);
}

/* With the store gone, only the slot's type tells which parameter it held. Debug information
 * would tell more, but -g must not change the code. */
static void mark_by_type(const struct fs_body *body, LLVMTypeRef type, fs_ids *slots) {
  bool any = false;
  for (fs_id id = 0; id < body->parameter_count; id++)
    any |= LLVMTypeOf(body->nodes[id].value) == type;
  /* If no parameter has the type, mark all: LLVM rewrites bools, structs and some pointers. */
  for (fs_id id = 0; id < body->parameter_count; id++)
    if (!any || LLVMTypeOf(body->nodes[id].value) == type)
      fs_push(&body->program->arena, *slots, id);
}

static void read_parameter_annotation(struct fs_program *program, LLVMValueRef call) {
  if (!LLVMIsACallInst(call) || !says(LLVMGetOperand(call, 1), "funcspec_always"))
    return;
  const struct fs_body *body = fs_body_of(program, fs_function_of(call));
  LLVMValueRef slot = LLVMGetOperand(call, 0), parameter = LLVMIsAArgument(slot);
  bool scoped = false; /* if so, it is a local variable, or the parameter of something inlined */
  fs_each_use (use, slot) {
    LLVMValueRef user = LLVMGetUser(use);
    scoped |= LLVMIsACallInst(user) && fs_calls_named(user, "llvm.lifetime.");
    if (!parameter && LLVMIsAStoreInst(user))
      parameter = LLVMIsAArgument(LLVMGetOperand(user, 0));
  }
  if (!body)
    return;
  fs_ids *slots = &fs_body_unit(body)->always_slots;
  if (parameter)
    fs_push(&program->arena, *slots, fs_node_of(body, parameter));
  else if (!scoped && LLVMIsAAllocaInst(slot))
    mark_by_type(body, LLVMGetAllocatedType(slot), slots);
}

void fs_read_annotations(struct fs_program *program) {
  LLVMValueRef list = LLVMGetNamedGlobal(program->module, "llvm.global.annotations");
  LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
  fs_values copies = {0};
  fs_each (body, program->bodies)
    if (entries && strstr(fs_name((*body)->function), FS_LLVM_COPY_INFIX))
      fs_push(&program->arena, copies, (*body)->function);
  for (int i = 0; entries && i < LLVMGetNumOperands(entries); i++)
    read_function_annotation(program, LLVMGetOperand(entries, (unsigned)i), copies);
  LLVMValueRef marker = LLVMGetNamedFunction(program->module, "llvm.var.annotation.p0.p0");
  if (marker)
    fs_each_use (use, marker)
      read_parameter_annotation(program, LLVMGetUser(use));
}

void fs_extend_annotations(struct fs_program *program) {
  fs_each (each, program->bodies) {
    const struct fs_body *body = *each;
    fs_ids *slots = &fs_body_unit(body)->always_slots;
    for (fs_id cell = 0; slots->count && cell < body->cells.count; cell++) {
      fs_id base = fs_node_of(body, body->cells.at[cell].base);
      if (base < body->parameter_count && fs_contains(*slots, base)) {
        fs_push(&program->arena, *slots, fs_cell_slot(cell, false));
        fs_push(&program->arena, *slots, fs_cell_slot(cell, true));
      }
    }
  }
}
