/* A record is trusted only as far as it fits the code: the same identity and as many counters.
 * What it then says may still be wrong, but is well formed. */
#include "lto/profile/match.h"

#include <string.h>

static uint64_t key_of(const char *name, uint64_t hash) {
  return fs_hash(fs_mix(hash), name, strlen(name));
}

/* The maps are filled backwards, so that the first of several equal keys wins. */
void fs_matcher_init(struct fs_matcher *matcher, struct fs_arena *arena, struct fs_symbols symbols,
                     const struct fs_profile *profile) {
  *matcher = (struct fs_matcher){
      .arena = arena,
      .symbols = symbols,
      .matching = {profile, .claimed = fs_new(arena, bool, profile->function_count)}};
  for (fs_id id = (fs_id)profile->function_count; id--;) {
    struct fs_identity identity = profile->functions[id].identity;
    fs_map_put(arena, &matcher->records, key_of(identity.name, identity.hash), id);
  }
  for (fs_id id = symbols.all.count; id--;) {
    struct fs_identity identity = symbols.all.at[id].identity;
    if (!symbols.all.at[id].address_bytes)
      continue;
    uint64_t name = key_of(identity.name, 0);
    fs_map_put(arena, &matcher->addressable, key_of(identity.name, identity.hash), id);
    fs_map_put(arena, &matcher->names, name,
               fs_map_has(&matcher->names, name) ? symbols.all.count : id);
  }
}

/* After a fork or a longjmp, a block may be left more often than it was entered. */
static void count_blocks(struct fs_match *match, struct fs_arena *arena) {
  const struct fs_counters *counters = &match->counters;
  double *left = fs_new(arena, double, counters->blocks.count);
  match->block_counts[0] = match->entries;
  for (fs_id edge = 0; edge < counters->edges.count; edge++) {
    match->block_counts[counters->edges.at[edge].to] += match->edge_counts[edge];
    left[counters->edges.at[edge].from] += match->edge_counts[edge];
  }
  for (fs_id block = 0; block < counters->blocks.count; block++)
    match->block_counts[block] = fs_max(match->block_counts[block], left[block]);
}

const struct fs_match *fs_profile_match(struct fs_matcher *matcher, LLVMValueRef function) {
  const struct fs_symbol *symbol = fs_countable(&matcher->symbols, function);
  if (!symbol)
    return NULL;
  struct fs_counters counters = fs_place_counters(matcher->arena, function);
  struct fs_identity identity = {symbol->identity.name, symbol->identity.hash ^ counters.hash};
  fs_id found = fs_map_get(&matcher->records, key_of(identity.name, identity.hash));
  const struct fs_function_record *record =
      found == FS_NONE ? NULL : &matcher->matching.profile->functions[found];
  if (!record || record->counter_count != counters.count) {
    fs_push(matcher->arena, matcher->matching.unmatched, identity);
    return NULL;
  }
  matcher->matching.claimed[found] = true;
  matcher->matching.matched_count++;
  struct fs_match *match = fs_new(matcher->arena, struct fs_match, 1);
  /* A forked child goes on in functions that only its parent entered. */
  *match =
      (struct fs_match){record, fs_max((double)record->counters[0], fs_record_ran(record)),
                        counters, fs_solve_counters(matcher->arena, &counters, record->counters),
                        fs_new(matcher->arena, double, counters.blocks.count)};
  count_blocks(match, matcher->arena);
  return match;
}

double fs_match_block(const struct fs_match *match, LLVMBasicBlockRef block) {
  return match->block_counts[fs_map_get(&match->counters.block_ids, (uintptr_t)block)];
}

double fs_match_edge(const struct fs_match *match, LLVMBasicBlockRef block, unsigned successor) {
  const struct fs_counters *counters = &match->counters;
  fs_id from = fs_map_get(&counters->block_ids, (uintptr_t)block);
  fs_id edge = counters->blocks.at[from].edges.at[successor];
  return match->edge_counts[edge] / counters->edges.at[edge].ways;
}

LLVMTypeRef fs_column_type(LLVMContextRef context, const struct fs_column *column) {
  switch (column->kind) {
  case FS_COLUMN_INTEGER:
    return LLVMIntTypeInContext(context, column->bits);
  case FS_COLUMN_FLOAT:
    return column->bits <= 32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
  default:
    return LLVMPointerTypeInContext(context, 0);
  }
}

/* A callback that has been edited is still the callback, if no other symbol has its name. */
static LLVMValueRef address_of(const struct fs_matcher *matcher, const struct fs_seen_value *value,
                               LLVMContextRef context) {
  fs_id id = fs_map_get(&matcher->addressable, key_of(value->symbol.name, value->symbol.hash));
  if (id == FS_NONE)
    id = fs_map_get(&matcher->names, key_of(value->symbol.name, 0));
  if (id >= matcher->symbols.all.count ||
      value->number >= matcher->symbols.all.at[id].address_bytes)
    return NULL;
  LLVMValueRef global = matcher->symbols.all.at[id].global;
  LLVMValueRef offset = LLVMConstInt(LLVMInt64TypeInContext(context), value->number, false);
  return value->number ? LLVMConstInBoundsGEP2(LLVMInt8TypeInContext(context), global, &offset, 1)
                       : global;
}

LLVMValueRef fs_match_constant(const struct fs_matcher *matcher, const struct fs_seen_value *value,
                               LLVMTypeRef type) {
  if (value->kind == FS_SEEN_OTHER)
    return NULL;
  if (value->kind == FS_SEEN_ADDRESS)
    return address_of(matcher, value, LLVMGetTypeContext(type));
  switch (LLVMGetTypeKind(type)) {
  case LLVMPointerTypeKind:
    return value->number ? NULL : LLVMConstNull(type);
  case LLVMIntegerTypeKind:
    return LLVMConstInt(type, value->number, false);
  default:
    return LLVMConstBitCast(
        LLVMConstInt(LLVMIntTypeInContext(LLVMGetTypeContext(type),
                                          LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 32 : 64),
                     value->number, false),
        type);
  }
}
