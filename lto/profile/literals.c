#include "lto/profile/identity.h"

#include "lto/profile/data/secrets.h"

#include <stdlib.h>

/* A longer array of numbers is a table for looking up, and holds too many to vouch for any. */
enum { MOST_ELEMENTS = 64 };

static void add_key(struct fs_arena *arena, struct fs_literals *literals, enum fs_column_kind kind,
                    unsigned bits, uint64_t number) {
  uint64_t key = fs_literal_key(&(struct fs_value_type){kind, (uint8_t)bits}, number);
  if (key && fs_set_add(arena, &literals->known, key))
    fs_push(arena, literals->all, key);
}

/* The program may convert a number to another width before a probe sees it. */
static void add_constant(struct fs_arena *arena, struct fs_literals *literals, LLVMValueRef value) {
  if (LLVMIsAConstantInt(value) && fs_is_scalar(LLVMTypeOf(value))) {
    add_key(arena, literals, FS_COLUMN_INTEGER, 64, (uint64_t)LLVMConstIntGetSExtValue(value));
    add_key(arena, literals, FS_COLUMN_INTEGER, 64, LLVMConstIntGetZExtValue(value));
  } else if (LLVMIsAConstantFP(value)) {
    union {
      double value;
      uint64_t bits;
    } wide = {LLVMConstRealGetDouble(value, &(LLVMBool){0})};
    union {
      float value;
      uint32_t bits;
    } narrow = {(float)wide.value};
    add_key(arena, literals, FS_COLUMN_FLOAT, 64, wide.bits);
    add_key(arena, literals, FS_COLUMN_FLOAT, 32, narrow.bits);
  } else if (LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value) ||
             (LLVMIsAConstantDataSequential(value) &&
              !LLVMGetAggregateElement(value, MOST_ELEMENTS))) {
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(value, i)); i++)
      add_constant(arena, literals, element);
  }
}

struct fs_literals fs_list_literals(struct fs_arena *arena, LLVMModuleRef module) {
  struct fs_literals literals = {0};
  for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
    if (LLVMGetInitializer(at))
      add_constant(arena, &literals, LLVMGetInitializer(at));
  fs_each_function (at, module)
    fs_each_in_function (instruction, at)
      for (int i = 0; !LLVMIsAGetElementPtrInst(instruction) && i < LLVMGetNumOperands(instruction);
           i++)
        add_constant(arena, &literals, LLVMGetOperand(instruction, (unsigned)i));
  return literals;
}

static enum fs_risk risk_of(const struct fs_literals *literals, const struct fs_value_type *type,
                            const struct fs_seen_value *value) {
  uint64_t key = fs_literal_key(type, value->number);
  if (value->kind == FS_SEEN_OTHER || (key && fs_map_has(&literals->known, key)))
    return FS_HARMLESS;
  return fs_risk_of(type, value->number);
}

typedef enum fs_risk tuple_risks[FS_PROBE_WIDTH];

static size_t count_pieces(const struct fs_probe_record *probe, tuple_risks *risks, size_t column) {
  size_t count = 0;
  for (size_t i = 0; i < probe->tuple_count; i++) {
    bool first = risks[i][column] == FS_PIECE;
    for (size_t earlier = 0; first && earlier < i; earlier++)
      first = risks[earlier][column] != FS_PIECE || probe->tuples[earlier].values[column].number !=
                                                        probe->tuples[i].values[column].number;
    count += first;
  }
  return count;
}

static void withhold_in(const struct fs_literals *literals, struct fs_probe_record *probe) {
  struct fs_value_type types[FS_PROBE_WIDTH];
  tuple_risks risks[FS_PROBE_TUPLES];
  for (size_t column = 0; column < probe->width; column++)
    types[column] =
        (struct fs_value_type){probe->columns[column].kind, (uint8_t)probe->columns[column].bits};
  for (size_t i = 0; i < probe->tuple_count; i++) {
    uint64_t numbers[FS_PROBE_WIDTH];
    for (size_t column = 0; column < probe->width; column++) {
      numbers[column] = probe->tuples[i].values[column].number;
      risks[i][column] = risk_of(literals, &types[column], &probe->tuples[i].values[column]);
    }
    fs_limit_tuple(probe->width, types, numbers, risks[i]);
  }
  for (size_t column = 0; column < probe->width; column++) {
    enum fs_risk least =
        count_pieces(probe, risks, column) > FS_MOST_COLUMN_PIECES ? FS_PIECE : FS_WITHHELD;
    for (size_t i = 0; i < probe->tuple_count; i++)
      if (risks[i][column] >= least)
        probe->tuples[i].values[column] = (struct fs_seen_value){.kind = FS_SEEN_OTHER};
  }
}

void fs_withhold_values(struct fs_profile *profile, LLVMModuleRef module) {
  struct fs_arena scratch = {0};
  struct fs_literals literals = fs_list_literals(&scratch, module);
  for (size_t i = 0; i < profile->function_count; i++)
    for (size_t at = 0; at < profile->functions[i].probe_count; at++)
      withhold_in(&literals, &profile->functions[i].probes[at]);
  fs_arena_free(&scratch);
  if (fs_profile_merge(profile, &(struct fs_profile){0}))
    abort();
}
