#include "lto/ir/describe.h"

#include "lto/bridge/describe.h"
#include "lto/bridge/values.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *at_offset(struct fs_arena *arena, const char *base, int64_t offset) {
  return offset ? fs_format(arena, "%s%+" PRId64, base, offset) : base;
}

/* Writes a float with the fewest digits that read back as the same value. */
static const char *describe_float(struct fs_arena *arena, LLVMValueRef constant) {
  double number = LLVMConstRealGetDouble(constant, &(LLVMBool){0});
  bool single = LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMFloatTypeKind;
  for (int digits = 6;; digits++) {
    const char *text = fs_format(arena, "%.*g", digits, number);
    if (digits == 17 || (single ? strtof(text, NULL) : strtod(text, NULL)) == number)
      return text;
  }
}

const char *fs_describe_constant(const struct fs_program *program, struct fs_arena *arena,
                                 LLVMValueRef constant) {
  if (LLVMGetTypeKind(LLVMTypeOf(constant)) == LLVMVectorTypeKind) {
    const char *lanes = "";
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(constant)); i++)
      lanes = fs_format(arena, "%s%s%s", lanes, i ? ", " : "",
                        fs_describe_constant(program, arena, LLVMGetAggregateElement(constant, i)));
    return fs_format(arena, "{%s}", lanes);
  }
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

/* What the source would write, and its type if the debug information gives one. */
struct expression {
  const char *text;
  LLVMMetadataRef type;
};

static struct expression describe_value(const struct fs_body *body, struct fs_arena *arena,
                                        LLVMValueRef value, int depth);

/* Goes down from an object to the scalar that `object.offset` lies in. `pointer` says that the
 * text is still the object's address. */
static struct expression select_part(struct fs_arena *arena, const char *text, bool pointer,
                                     struct fs_llvm_named object) {
  for (struct fs_llvm_named part; (part = fs_llvm_part(object.type, object.offset)).type;
       object = part) {
    if (part.index >= 0)
      text = fs_format(arena, pointer ? "(*%s)[%" PRId64 "]" : "%s[%" PRId64 "]", text, part.index);
    else if (*part.name)
      text = fs_format(arena, "%s%s%s", text, pointer ? "->" : ".", part.name);
    pointer &= part.index < 0 && !*part.name;
  }
  if (pointer && object.offset)
    return (struct expression){0};
  text = at_offset(arena, pointer ? fs_format(arena, "*%s", text) : text, object.offset);
  return (struct expression){text, object.offset ? NULL : object.type};
}

static struct expression describe_memory(const struct fs_body *body, struct fs_arena *arena,
                                         LLVMValueRef base, int64_t offset, int depth) {
  struct fs_llvm_named object = fs_llvm_variable(base);
  if (object.in_memory) {
    object.offset += offset;
    struct expression part = select_part(arena, object.name, false, object);
    if (object.is_flag && object.flagged_value != 1)
      part.text = fs_format(arena, "(%s == %" PRId64 ")", part.text, object.flagged_value);
    return part;
  }
  struct expression pointer = describe_value(body, arena, base, depth + 1), typed = {0};
  object = fs_llvm_pointee(pointer.type, offset);
  if (object.type && object.index)
    typed = select_part(arena, fs_format(arena, "%s[%" PRId64 "]", pointer.text, object.index),
                        false, object);
  else if (object.type)
    typed = select_part(arena, pointer.text, true, object);
  if (typed.text)
    return typed;
  const char *address = at_offset(arena, pointer.text, offset);
  return (struct expression){
      .text = LLVMIsAGlobalValue(base) && !offset ? address : fs_format(arena, "[%s]", address)};
}

static struct expression describe_value(const struct fs_body *body, struct fs_arena *arena,
                                        LLVMValueRef value, int depth) {
  enum { MOST_NESTED_LOADS = 3 };
  if (LLVMIsAConstant(value))
    return (struct expression){.text = fs_name(value)};
  struct fs_llvm_named variable = fs_llvm_variable(value);
  if (variable.name)
    return (struct expression){
        fs_format(arena, "%s%s", variable.in_memory ? "&" : "", variable.name),
        variable.in_memory ? NULL : variable.type};
  if (LLVMIsAArgument(value))
    return (struct expression){.text =
                                   fs_format(arena, "arg %" PRIu32, fs_node_of(body, value) + 1)};
  if (!LLVMIsALoadInst(value) || depth == MOST_NESTED_LOADS)
    return (struct expression){.text = LLVMIsAAllocaInst(value) ? "local" : "value"};
  struct fs_llvm_address address = fs_llvm_address(body->program->llvm, LLVMGetOperand(value, 0));
  return describe_memory(body, arena, address.base, address.offset, depth);
}

const char *fs_describe_value(const struct fs_body *body, struct fs_arena *arena,
                              LLVMValueRef value) {
  return describe_value(body, arena, value, 0).text;
}

const char *fs_describe_cell(const struct fs_body *body, struct fs_arena *arena,
                             const struct fs_cell *cell) {
  return describe_memory(body, arena, cell->base, cell->offset, 0).text;
}

const char *fs_describe_slot(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  return fs_kind_of(body->program, slot)->describe(body, arena, fs_slot_at(body->program, slot));
}

const char *fs_describe_node(const struct fs_body *body, struct fs_arena *arena,
                             struct fs_slot slot) {
  return fs_describe_value(body, arena, body->nodes[slot.a].value);
}

const char *fs_describe_bound(const struct fs_body *body, struct fs_arena *arena,
                              struct fs_fact fact) {
  const struct fs_fact_kind *kind = fs_kind_of(body->program, fact.slot);
  LLVMValueRef constant = body->program->constants.at[fact.value];
  return kind->name ? kind->name(body, arena, fs_slot_at(body->program, fact.slot))
                    : fs_describe_constant(body->program, arena, constant);
}

const char *fs_describe_binding(const struct fs_program *program, struct fs_arena *arena,
                                const struct fs_spec *spec) {
  const char *text = "";
  fs_each (fact, spec->binding)
    text = fs_format(arena, "%s%s%s%c%s", text, *text ? ", " : "",
                     fs_describe_slot(fs_host_of(program, spec->unit), arena, fact->slot),
                     fs_kind_of(program, fact->slot)->is_phrase ? ' ' : '=',
                     fs_describe_bound(fs_host_of(program, spec->unit), arena, *fact));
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

const char *fs_demangled(struct fs_arena *arena, const char *symbol) {
  char *message = fs_llvm_demangle(symbol);
  const char *name = fs_format(arena, "%s", message);
  LLVMDisposeMessage(message);
  return name;
}

LLVMValueRef fs_anchor_of(const struct fs_program *program, fs_id unit) {
  const struct fs_region *region = fs_region_of(program, unit);
  const struct fs_body *body = fs_host_of(program, unit);
  if (region)
    fs_each_in_region (id, region)
      if (LLVMGetDebugLocLine(body->nodes[id].value))
        return body->nodes[id].value;
  return body->function;
}
