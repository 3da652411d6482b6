#include "lto/split/records.h"

#include "lto/profile/counts.h"
#include "lto/split/choose_slice.h"

#include <stdlib.h>
#include <string.h>

struct entry {
  const struct fs_summary_symbol *own;
  struct fs_identity identity;
  struct fs_activity *activity;
};

struct fs_records {
  struct fs_arena arena;
  struct fs_profile whole, own; /* the second borrows from the first */
  bool *claimed;                /* by record of the whole */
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

/* A module that only declares a function knows no hash of it. */
static void note_address(struct fs_records *records, struct fs_identity seen, fs_ids *symbols) {
  fs_ids namesakes = definitions_of(records, seen.name);
  fs_each (id, namesakes) {
    const struct entry *entry = &records->entries.at[*id];
    if ((entry->identity.hash == seen.hash || namesakes.count == 1 || !is(entry, FS_IS_LOCAL)) &&
        !fs_contains(*symbols, *id))
      fs_push(&records->arena, *symbols, *id);
  }
}

static double sum_of_counters(const struct fs_function_record *record) {
  double sum = 0;
  for (size_t i = 0; i < record->counter_count; i++)
    sum += (double)record->counters[i];
  return sum;
}

/* Each counter stands for one path through the function, so for about its share of the code. */
static struct fs_activity *activity_in(struct fs_records *records, const struct entry *entry,
                                       const struct fs_function_record *record) {
  struct fs_activity *activity = fs_new(&records->arena, struct fs_activity, 1);
  activity->entries = fs_max((double)record->counters[0], fs_record_ran(record));
  activity->work = sum_of_counters(record) * entry->own->size / (double)record->counter_count;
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

/* Twins in different modules have one record, which is the sum of them. Returns the number of
 * functions that have one. */
static int64_t match(struct fs_records *records) {
  fs_vec(struct fs_function_record) own = {0};
  int64_t matched = 0;
  for (size_t at = 0; at < records->whole.function_count; at++) {
    const struct fs_function_record *record = &records->whole.functions[at];
    fs_ids namesakes = definitions_of(records, record->identity.name);
    fs_each (id, namesakes) {
      struct entry *entry = &records->entries.at[*id];
      if (entry->own->counter_count != record->counter_count ||
          (entry->identity.hash ^ entry->own->counters_hash) != record->identity.hash)
        continue;
      entry->activity = activity_in(records, entry, record);
      records->claimed[at] = true;
      matched++;
    }
    if (records->claimed[at])
      fs_push(&records->arena, own, *record);
  }
  records->own = (struct fs_profile){own.count, own.at, NULL};
  return matched;
}

/* As fs_measure_drift: a record that nobody claimed counts if a function of its name has none. */
static struct fs_drift measure_drift(struct fs_records *records) {
  bool *explained = fs_new(&records->arena, bool, records->entries.count);
  double matching = 0, lost = 0;
  int64_t changed = 0;
  for (size_t at = 0; at < records->whole.function_count; at++) {
    const struct fs_function_record *record = &records->whole.functions[at];
    if (records->claimed[at]) {
      matching += sum_of_counters(record);
      continue;
    }
    fs_ids namesakes = definitions_of(records, record->identity.name);
    fs_each (id, namesakes) {
      const struct entry *entry = &records->entries.at[*id];
      if (entry->activity || !entry->own->counter_count || explained[*id])
        continue;
      explained[*id] = true;
      lost += sum_of_counters(record);
      changed++;
      break;
    }
  }
  return (struct fs_drift){changed, lost > 0 ? matching / (matching + lost) : 1};
}

bool fs_find_records(const struct fs_link *link, const struct fs_summary *summaries, uint32_t count,
                     struct fs_records **found) {
  *found = NULL;
  if (!fs_uses_profile(link))
    return true;
  struct fs_records *records = *found = calloc(1, sizeof *records);
  if (!records)
    abort();
  if (!fs_read_link_profile(link, &records->whole))
    return false;
  records->claimed = fs_new(&records->arena, bool, records->whole.function_count);
  list_entries(records, summaries, count);
  int64_t matched = match(records);
  fs_warn_of_strangers(link, measure_drift(records), matched);
  if (fs_profile_encode(&records->own, &records->bytes, &records->size))
    abort();
  return true;
}

void fs_records_free(struct fs_records *records) {
  if (!records)
    return;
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
  if (fs_map_get(&symbols->by_global, (uintptr_t)global) == FS_NONE) {
    fs_map_put(&records->arena, &symbols->by_global, (uintptr_t)global, symbols->all.count);
    fs_push(&records->arena, symbols->all, {global, .identity = entry->identity});
  }
  struct fs_symbol *symbol = &symbols->all.at[fs_map_get(&symbols->by_global, (uintptr_t)global)];
  symbol->landmark_bytes = fs_max(symbol->landmark_bytes, entry->own->landmark_bytes);
  if (is(entry, FS_IS_DEFINED)) {
    symbol->identity = entry->identity;
    symbol->countable = entry->activity && !LLVMIsDeclaration(global);
  }
}

void fs_lend_records(struct fs_records *records, const struct fs_placing *placings,
                     LLVMModuleRef slice, struct fs_rest *rest) {
  for (fs_id id = 0; id < records->entries.count; id++) {
    const struct entry *entry = &records->entries.at[id];
    LLVMValueRef global = is(entry, FS_IS_FUNCTION)
                              ? LLVMGetNamedFunction(slice, placings[id].slice_name)
                              : LLVMGetNamedGlobal(slice, placings[id].slice_name);
    if (global)
      identify(records, entry, global);
  }
  rest->profile = &records->own;
  rest->symbols = &records->in_slice;
}

char *fs_recording_path(const struct fs_link *link) {
  struct fs_arena scratch = {0};
  char *path = strdup(fs_counts_path(&scratch, link));
  if (!path)
    abort();
  fs_arena_free(&scratch);
  return path;
}
