#include "lto/ir/describe.h"

#include "lto/ir/region.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *at_offset(struct fs_arena *arena, const char *base, int64_t offset) {
  return offset ? fs_format(arena, "%s%+" PRId64, base, offset) : base;
}

/* The fewest digits that name it. */
static const char *describe_float(struct fs_arena *arena, LLVMValueRef constant) {
  LLVMBool inexact;
  double number = LLVMConstRealGetDouble(constant, &inexact);
  bool single = LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMFloatTypeKind;
  for (int digits = 6;; digits++) {
    const char *text = fs_format(arena, "%.*g", digits, number);
    if (digits == 17 || (single ? strtof(text, NULL) : strtod(text, NULL)) == number)
      return text;
  }
}

const char *fs_describe_constant(const struct fs_program *program, struct fs_arena *arena,
                                 LLVMValueRef constant) {
  if (LLVMIsAConstantFP(constant))
    return describe_float(arena, constant);
  if (LLVMIsAConstantInt(constant) && LLVMGetIntTypeWidth(LLVMTypeOf(constant)) == 1)
    return LLVMIsNull(constant) ? "false" : "true";
  if (LLVMIsAConstantInt(constant))
    return fs_format(arena, "%lld", LLVMConstIntGetSExtValue(constant));
  if (LLVMIsNull(constant))
    return "null";
  struct fs_llvm_address address = fs_llvm_address(program->llvm, constant);
  return at_offset(
      arena,
      fs_format(arena, "%s%s", LLVMIsAFunction(address.base) ? "" : "&", fs_name(address.base)),
      address.offset);
}

static const char *describe_value(const struct fs_body *body, struct fs_arena *arena,
                                  LLVMValueRef value, int depth);

static const char *describe_memory(const struct fs_body *body, struct fs_arena *arena,
                                   LLVMValueRef base, int64_t offset, int depth) {
  const char *address = at_offset(arena, describe_value(body, arena, base, depth + 1), offset);
  return LLVMIsAGlobalValue(base) && !offset ? address : fs_format(arena, "[%s]", address);
}

static const char *describe_value(const struct fs_body *body, struct fs_arena *arena,
                                  LLVMValueRef value, int depth) {
  enum { MOST_NESTED_LOADS = 3 };
  if (LLVMIsAConstant(value))
    return fs_name(value);
  size_t length;
  const char *name = fs_llvm_variable_name(value, &length);
  if (name)
    return fs_format(arena, "%.*s", (int)length, name);
  if (LLVMIsAArgument(value))
    return fs_format(arena, "arg %" PRIu32, fs_node_of(body, value) + 1);
  if (!LLVMIsALoadInst(value) || depth == MOST_NESTED_LOADS)
    return LLVMIsAAllocaInst(value) ? "local" : "value";
  struct fs_llvm_address address = fs_llvm_address(body->program->llvm, LLVMGetOperand(value, 0));
  return describe_memory(body, arena, address.base, address.offset, depth);
}

const char *fs_describe_slot(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  return cell ? describe_memory(body, arena, cell->base, cell->offset, 0)
              : describe_value(body, arena, body->nodes[slot].value, 0);
}

const char *fs_describe_binding(const struct fs_program *program, struct fs_arena *arena,
                                const struct fs_spec *spec) {
  const char *text = "";
  fs_each (fact, spec->binding)
    text = fs_format(arena, "%s%s%s=%s", text, *text ? ", " : "",
                     fs_describe_slot(fs_host_of(program, spec->unit), arena, fact->slot),
                     fs_describe_constant(program, arena, program->constants.at[fact->value]));
  return text;
}

const char *fs_describe_spec(const struct fs_program *program, struct fs_arena *arena,
                             const struct fs_spec *spec) {
  const struct fs_region *region = fs_region_of(program, spec->unit);
  const char *part =
      region ? fs_format(arena, " %s %" PRIu32 "+%" PRId64, region->tail ? "tail" : "part",
                         region->start, region->size_cost)
             : "";
  return fs_format(arena, "%s%s (%s)", fs_name(fs_host_of(program, spec->unit)->function), part,
                   fs_describe_binding(program, arena, spec));
}

struct fs_location fs_locate(struct fs_arena *arena, LLVMValueRef value) {
  unsigned length = 0;
  const char *file = LLVMGetDebugLocFilename(value, &length);
  if (!length)
    return (struct fs_location){0};
  return (struct fs_location){fs_format(arena, "%.*s", (int)length, file),
                              LLVMGetDebugLocLine(value)};
}
