#include "lto/split/summary.h"

#include "lto/profile/use.h"

#include <stdlib.h>
#include <string.h>

struct entry {
  const struct fs_summary_symbol *own;
  struct fs_identity identity;
  struct fs_activity *activity;
};

struct fs_records {
  struct fs_arena arena;
  struct fs_profile whole, own; /* all records, and this link's, which borrow from them */
  struct fs_drift drift;
  fs_vec(struct entry) entries;
  struct fs_table names;
  fs_ids *definitions; /* by name */
  struct fs_symbols in_slice;
  unsigned char *bytes;
  size_t size;
};

static bool is(const struct entry *entry, uint32_t flag) {
  return entry->own->flags & flag;
}

static void list_entries(struct fs_records *records, const struct fs_summary *summaries,
                         uint32_t count) {
  struct fs_arena *arena = &records->arena;
  for (const struct fs_summary *summary = summaries; summary < summaries + count; summary++)
    for (uint32_t i = 0; i < summary->header.symbol_count; i++) {
      const struct fs_summary_symbol *own = &summary->symbols[i];
      fs_push(arena, records->entries, {own, {summary->names + own->stable_name, own->hash}, NULL});
    }
  records->definitions = fs_new(arena, fs_ids, records->entries.count);
  for (fs_id id = 0; id < records->entries.count; id++) {
    const char *name = records->entries.at[id].identity.name;
    fs_ids *namesakes =
        &records->definitions[fs_intern(arena, &records->names, name, strlen(name))];
    if (is(&records->entries.at[id], FS_IS_DEFINED))
      fs_push(arena, *namesakes, id);
  }
}

static fs_ids definitions_of(const struct fs_records *records, const char *name) {
  fs_id id = fs_find_key(&records->names, name, strlen(name));
  return id == FS_NONE ? (fs_ids){0} : records->definitions[id];
}

/* Lists the symbols that a recorded address may mean. A module that only declares a function
 * records no hash of it, so the name may have to do. */
static void note_address(struct fs_records *records, struct fs_identity seen, fs_ids *symbols) {
  fs_ids namesakes = definitions_of(records, seen.name);
  fs_each (id, namesakes) {
    const struct entry *entry = &records->entries.at[*id];
    if ((entry->identity.hash == seen.hash || namesakes.count == 1 || !is(entry, FS_IS_LOCAL)) &&
        !fs_contains(*symbols, *id))
      fs_push(&records->arena, *symbols, *id);
  }
}

/* Each counter stands for one path through the function, so for about its share of the code. */
static struct fs_activity *activity_in(struct fs_records *records, const struct entry *entry,
                                       const struct fs_function_record *record) {
  struct fs_activity *activity = fs_new(&records->arena, struct fs_activity, 1);
  activity->entries = fs_max((double)record->counters[0], fs_record_ran(record));
  activity->work = fs_sum_of_counters(record) * entry->own->size / (double)record->counter_count;
  fs_ids seen = {0};
  for (size_t probe = 0; probe < record->probe_count; probe++)
    for (size_t i = 0; i < record->probes[probe].tuple_count; i++) {
      const struct fs_seen_tuple *tuple = &record->probes[probe].tuples[i];
      for (size_t column = 0; column < tuple->width; column++) {
        activity->saw_values |= tuple->values[column].kind != FS_SEEN_OTHER;
        if (tuple->values[column].kind == FS_SEEN_ADDRESS)
          note_address(records, tuple->values[column].symbol, &seen);
      }
    }
  activity->seen = seen.at;
  activity->seen_count = seen.count;
  return activity;
}

/* Copies of a function in different modules have one record, which is the sum of them. */
static struct fs_matching match(struct fs_records *records) {
  fs_vec(struct fs_function_record) own = {0};
  struct fs_matching matching = {
      &records->whole, .claimed = fs_new(&records->arena, bool, records->whole.function_count)};
  for (size_t at = 0; at < records->whole.function_count; at++) {
    const struct fs_function_record *record = &records->whole.functions[at];
    fs_ids namesakes = definitions_of(records, record->identity.name);
    fs_each (id, namesakes) {
      struct entry *entry = &records->entries.at[*id];
      if (entry->own->counter_count != record->counter_count ||
          (entry->identity.hash ^ entry->own->counters_hash) != record->identity.hash)
        continue;
      entry->activity = activity_in(records, entry, record);
      matching.claimed[at] = true;
      matching.matched_count++;
    }
    if (matching.claimed[at])
      fs_push(&records->arena, own, *record);
  }
  records->own = (struct fs_profile){own.count, own.at, NULL};
  fs_each (entry, records->entries)
    if (is(entry, FS_IS_DEFINED) && entry->own->counter_count && !entry->activity)
      fs_push(&records->arena, matching.unmatched,
              {entry->identity.name, entry->identity.hash ^ entry->own->counters_hash});
  return matching;
}

struct fs_records *fs_find_records(const struct fs_link *link, const struct fs_summary *summaries,
                                   uint32_t count) {
  if (!fs_uses_profile(link))
    return NULL;
  struct fs_records *records = calloc(1, sizeof *records);
  if (!records)
    abort();
  if (!fs_read_link_profile(link, &records->whole))
    return records;
  list_entries(records, summaries, count);
  struct fs_matching matching = match(records);
  if (fs_profile_encode(&records->own, &records->bytes, &records->size))
    abort();
  fs_check_drift(&records->drift, &matching, link, &records->arena);
  return records;
}

void fs_records_free(struct fs_records *records) {
  free(records->bytes);
  fs_profile_free(&records->whole);
  fs_arena_free(&records->arena);
  free(records);
}

const struct fs_activity *fs_activity_of(const struct fs_records *records, uint32_t symbol) {
  return records ? records->entries.at[symbol].activity : NULL;
}

const char *fs_records_bytes(const struct fs_records *records, size_t *size) {
  *size = records->size;
  return (const char *)records->bytes;
}

/* The definition gives a global its identity, and any module may be the one to take its address. */
static void identify(struct fs_records *records, const struct entry *entry, LLVMValueRef global) {
  struct fs_symbols *symbols = &records->in_slice;
  if (!fs_map_has(&symbols->by_global, (uintptr_t)global)) {
    fs_map_put(&records->arena, &symbols->by_global, (uintptr_t)global, symbols->all.count);
    fs_push(&records->arena, symbols->all, {global, .identity = entry->identity});
  }
  struct fs_symbol *symbol = &symbols->all.at[fs_map_get(&symbols->by_global, (uintptr_t)global)];
  symbol->address_bytes = fs_max(symbol->address_bytes, entry->own->address_bytes);
  if (is(entry, FS_IS_DEFINED)) {
    symbol->identity = entry->identity;
    symbol->countable = entry->activity && !LLVMIsDeclaration(global);
  }
}

void fs_lend_records(struct fs_records *records, const struct fs_placing *placings,
                     LLVMModuleRef slice, struct fs_rest *rest) {
  records->in_slice.all.count = 0; /* an earlier slice is gone, with its globals */
  records->in_slice.by_global = (struct fs_map){0};
  for (fs_id id = 0; id < records->entries.count; id++) {
    const struct entry *entry = &records->entries.at[id];
    LLVMValueRef global = is(entry, FS_IS_FUNCTION)
                              ? LLVMGetNamedFunction(slice, placings[id].slice_name)
                              : LLVMGetNamedGlobal(slice, placings[id].slice_name);
    if (global)
      identify(records, entry, global);
  }
  rest->profile = &records->own;
  rest->drift = &records->drift;
  rest->symbols = &records->in_slice;
}

const char *fs_recording_path(struct fs_arena *arena, const struct fs_link *link) {
  return fs_counts_path(arena, link);
}
