#include "lto/ir/describe.h"

#include "lto/bridge/describe.h"
#include "lto/ir/facts.h"
#include "lto/ir/region.h"

#include <inttypes.h>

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
