/* A record is trusted only as far as it fits the code: the same identity and as many counters.
 * What it then says may still be wrong, but is well formed. */
#include "lto/profile/match.h"

#include <llvm-c/Core.h>
#include <string.h>

static int by_identity(const void *left, const void *right) {
  const struct fs_symbol *const *a = (const struct fs_symbol *const *)left;
  const struct fs_symbol *const *b = (const struct fs_symbol *const *)right;
  return fs_identity_order(&(*a)->identity, &(*b)->identity);
}

void fs_matcher_init(struct fs_matcher *matcher, struct fs_arena *arena, struct fs_symbols symbols,
                     const struct fs_profile *profile) {
  *matcher = (struct fs_matcher){
      .arena = arena,
      .symbols = symbols,
      .matching = {profile, .claimed = fs_new(arena, bool, profile->function_count)}};
  fs_each (symbol, matcher->symbols.all)
    if (symbol->address_bytes)
      fs_push(arena, matcher->addressable, symbol);
  fs_sort(matcher->addressable, by_identity);
}

/* The two sorted lists that are searched by identity. */
typedef const struct fs_identity *identity_at(const struct fs_matcher *matcher, size_t index);

static const struct fs_identity *record_at(const struct fs_matcher *matcher, size_t index) {
  const struct fs_profile *profile = matcher->matching.profile;
  return index < profile->function_count ? &profile->functions[index].identity : NULL;
}

static const struct fs_identity *symbol_at(const struct fs_matcher *matcher, size_t index) {
  return index < matcher->addressable.count ? &matcher->addressable.at[index]->identity : NULL;
}

struct search {
  size_t exact;      /* or SIZE_MAX */
  size_t namesake;   /* the first with the same name, or SIZE_MAX */
  bool one_namesake; /* and no other */
};

static size_t lower_bound(const struct fs_matcher *matcher, identity_at *at, size_t count,
                          struct fs_identity wanted) {
  size_t low = 0;
  while (low < count) {
    size_t middle = (low + count) / 2;
    if (fs_identity_order(at(matcher, middle), &wanted) < 0)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

static bool is_named(const struct fs_identity *identity, const char *name) {
  return identity && strcmp(identity->name, name) == 0;
}

static struct search search(const struct fs_matcher *matcher, identity_at *at, size_t count,
                            struct fs_identity wanted) {
  size_t exact = lower_bound(matcher, at, count, wanted);
  size_t first = lower_bound(matcher, at, count, (struct fs_identity){wanted.name, 0});
  bool found = exact < count && fs_identity_order(at(matcher, exact), &wanted) == 0;
  bool named = is_named(at(matcher, first), wanted.name);
  return (struct search){found ? exact : SIZE_MAX, named ? first : SIZE_MAX,
                         named && !is_named(at(matcher, first + 1), wanted.name)};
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
  struct search found =
      search(matcher, record_at, matcher->matching.profile->function_count, identity);
  const struct fs_function_record *record =
      found.exact == SIZE_MAX ? NULL : &matcher->matching.profile->functions[found.exact];
  if (!record || record->counter_count != counters.count) {
    fs_push(matcher->arena, matcher->matching.unmatched, identity);
    return NULL;
  }
  matcher->matching.claimed[found.exact] = true;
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

/* A callback that has been edited is still the callback, if its name leaves no doubt. */
static LLVMValueRef address_of(const struct fs_matcher *matcher, const struct fs_seen_value *value,
                               LLVMContextRef context) {
  struct search found = search(matcher, symbol_at, matcher->addressable.count, value->symbol);
  size_t index = found.exact == SIZE_MAX && found.one_namesake ? found.namesake : found.exact;
  if (index == SIZE_MAX || value->number >= matcher->addressable.at[index]->address_bytes)
    return NULL;
  LLVMValueRef global = matcher->addressable.at[index]->global;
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
