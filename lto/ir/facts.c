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
                          cell->offset, cell->tag, constant};
}

static const char *describe_cell(const struct fs_body *body, struct fs_arena *arena, fs_id slot) {
  return fs_describe_cell(body, arena, fs_slot_cell(body, slot));
}

/* ---- The table ---- */

enum { VALUE, CELL };

static const struct fs_fact_kind kinds[] = {
    [VALUE] = {read_value, assume_value, FS_TEST_CYCLES, FS_GUARD_BYTES_PER_VALUE, describe_value},
    [CELL] = {read_cell, assume_cell, FS_TEST_CYCLES, FS_GUARD_BYTES_PER_VALUE, describe_cell},
};

const struct fs_fact_kind *fs_kind_of(const struct fs_body *body, fs_id slot) {
  return &kinds[slot < body->node_count ? VALUE : CELL];
}
