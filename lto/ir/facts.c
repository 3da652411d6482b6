#include "lto/ir/facts.h"

#include "lto/core/tuning.h"
#include "lto/ir/cells.h"
#include "lto/ir/source_names.h"

/* ---- A value of the function ---- */

static LLVMValueRef read_value(struct fs_test_site site, fs_id slot, unsigned alignment) {
  (void)alignment;
  return site.values[slot];
}

static struct fs_seed assume_value(const struct fs_body *body, fs_id slot, LLVMValueRef constant) {
  return (struct fs_seed){.base = body->nodes[slot].value, .constant = constant};
}

static const char *describe_value(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  return fs_describe_value(body, arena, body->nodes[slot].value);
}

/* ---- A cell ---- */

static LLVMValueRef read_cell(struct fs_test_site site, fs_id slot, unsigned alignment) {
  LLVMContextRef context = site.host->program->context;
  const struct fs_cell *cell = fs_slot_cell(site.host, slot);
  fs_id base = fs_node_of(site.host, cell->base);
  LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), (uint64_t)cell->offset, true);
  LLVMValueRef address =
      LLVMBuildGEP2(site.builder, LLVMInt8TypeInContext(context),
                    base == FS_NONE ? cell->base : site.values[base], &offset, 1, "");
  LLVMValueRef load = LLVMBuildLoad2(site.builder, cell->type, address, "");
  LLVMSetAlignment(load, alignment);
  return load;
}

static struct fs_seed assume_cell(const struct fs_body *body, fs_id slot, LLVMValueRef constant) {
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  return (struct fs_seed){cell->base,   true,      fs_slot_is_frozen(body, slot),
                          cell->offset, cell->tag, .constant = constant};
}

static const char *describe_cell(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  return fs_describe_cell(body, arena, fs_slot_cell(body, slot));
}

/* ---- A pointer parameter. Only a caller's proof gives these facts, and no guard tests them. ----
 */

static struct fs_seed assume_pointer(const struct fs_body *body, fs_id slot,
                                     LLVMValueRef constant) {
  (void)constant;
  return (struct fs_seed){.base = body->nodes[slot % FS_MOST_POINTER_SLOTS].value,
                          .unshared = slot >= FS_FIRST_UNSHARED_SLOT};
}

static const char *describe_pointer(const struct fs_body *body, struct fs_arena *arena,
                                    fs_id slot) {
  return describe_value(body, arena, slot % FS_MOST_POINTER_SLOTS);
}

static const char *name_not_null(LLVMValueRef constant) {
  (void)constant;
  return "not null";
}

static const char *name_unshared(LLVMValueRef constant) {
  (void)constant;
  return "unshared";
}

/* ---- The CPU ---- */

static enum fs_cpu cpu_of(LLVMValueRef constant) {
  return (enum fs_cpu)LLVMConstIntGetZExtValue(constant);
}

enum fs_cpu fs_cpu_in(const struct fs_program *program, fs_binding binding) {
  bool bound = binding.count && binding.at[binding.count - 1].slot == FS_CPU_SLOT;
  return bound ? cpu_of(program->constants.at[binding.at[binding.count - 1].value]) : FS_CPU_COUNT;
}

fs_id fs_request_on(struct fs_program *program, const struct fs_spec *spec, enum fs_cpu cpu) {
  LLVMValueRef number = LLVMConstInt(LLVMInt8TypeInContext(program->context), cpu, false);
  uint32_t count = spec->binding.count;
  struct fs_fact facts[count + 1];
  for (uint32_t i = 0; i < count; i++)
    facts[i] = spec->binding.at[i];
  facts[count] = (struct fs_fact){FS_CPU_SLOT, fs_constant_id(program, number)};
  return fs_request(&program->graph, spec->unit, (fs_binding){facts, count + 1, count + 1});
}

/* The load is atomic, as a thread may be running when the byte is set. */
static LLVMValueRef read_cpus(struct fs_test_site site, fs_id slot, unsigned alignment) {
  (void)slot;
  const struct fs_program *program = site.host->program;
  LLVMTypeRef type = LLVMInt8TypeInContext(program->context);
  LLVMValueRef byte = LLVMGetNamedGlobal(program->module, FS_CPU_BYTE);
  if (!byte) {
    byte = LLVMAddGlobal(program->module, type, FS_CPU_BYTE);
    LLVMSetVisibility(byte, LLVMHiddenVisibility);
  }
  LLVMValueRef load = LLVMBuildLoad2(site.builder, type, byte, "");
  LLVMSetAlignment(load, alignment);
  LLVMSetOrdering(load, LLVMAtomicOrderingUnordered);
  return load;
}

static const char *describe_cpu(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  (void)body, (void)arena, (void)slot;
  return "cpu";
}

static LLVMValueRef test_cpu(LLVMBuilderRef builder, LLVMValueRef cpus, LLVMValueRef constant) {
  LLVMValueRef bit = LLVMConstInt(LLVMTypeOf(cpus), 1U << cpu_of(constant), false);
  return LLVMBuildIsNotNull(builder, LLVMBuildAnd(builder, cpus, bit, ""), "");
}

static const char *name_cpu(LLVMValueRef constant) {
  return fs_cpu_name(cpu_of(constant));
}

/* ---- The table ---- */

enum { VALUE, CELL, NOT_NULL, UNSHARED, CPU };

static const struct fs_fact_kind kinds[] = {
    [VALUE] = {read_value, assume_value, FS_TEST_CYCLES, FS_GUARD_BYTES_PER_VALUE,
               .describe = describe_value},
    [CELL] = {read_cell, assume_cell, FS_TEST_CYCLES, FS_GUARD_BYTES_PER_VALUE,
              .describe = describe_cell},
    [NOT_NULL] = {.assume = assume_pointer, .describe = describe_pointer, .name = name_not_null},
    [UNSHARED] = {.assume = assume_pointer, .describe = describe_pointer, .name = name_unshared},
    /* It tells a walk nothing. */
    [CPU] = {read_cpus, NULL, FS_TEST_CYCLES, FS_GUARD_BYTES_PER_VALUE, describe_cpu, test_cpu,
             name_cpu},
};

const struct fs_fact_kind *fs_kind_of(const struct fs_body *body, fs_id slot) {
  if (slot >= FS_FIRST_NOT_NULL_SLOT)
    return &kinds[slot == FS_CPU_SLOT ? CPU : slot < FS_FIRST_UNSHARED_SLOT ? NOT_NULL : UNSHARED];
  return &kinds[slot < body->node_count ? VALUE : CELL];
}
