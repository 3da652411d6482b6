/* Adding profiles up. Functions, probes and tuples are all merged alike: put the lists end to end,
 * sort, and fold each run of equal items into one. */
#include "lto/profile/data/profile.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct fs_profile_block {
  struct fs_profile_block *next;
  uint64_t data[];
};

void *fs_profile_allocate(struct fs_profile *profile, size_t count, size_t item_bytes) {
  if (count > SIZE_MAX / 2 / item_bytes)
    return NULL;
  struct fs_profile_block *block = calloc(1, sizeof *block + count * item_bytes);
  if (!block)
    return NULL;
  block->next = profile->blocks;
  profile->blocks = block;
  return block->data;
}

void fs_profile_free(struct fs_profile *profile) {
  for (struct fs_profile_block *block = profile->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  *profile = (struct fs_profile){0};
}

int fs_identity_order(const struct fs_identity *a, const struct fs_identity *b) {
  int order = strcmp(a->name, b->name);
  return order ? order : ORDER(a->hash, b->hash);
}

bool fs_record_ran(const struct fs_function_record *function) {
  for (size_t i = 0; i < function->counter_count; i++)
    if (function->counters[i])
      return true;
  return false;
}

static void add_count(uint64_t *sum, uint64_t count) {
  *sum = *sum + count < count ? UINT64_MAX : *sum + count;
}

static void *append(void *end, const void *items, size_t count, size_t item_bytes) {
  if (count)
    memcpy(end, items, count * item_bytes);
  return (char *)end + count * item_bytes;
}

struct list_kind {
  size_t item_bytes;
  int (*compare)(const void *, const void *);
  /* Adds the rest of a run to its first item. False if memory ran out. */
  bool (*fold)(struct fs_profile *, void *run, size_t length);
};

static bool coalesce(struct fs_profile *profile, const struct list_kind *kind, void *list,
                     size_t *count) {
  char *items = list;
  size_t bytes = kind->item_bytes, kept = 0;
  qsort(items, *count, bytes, kind->compare);
  for (size_t first = 0, end = 0; first < *count; first = end) {
    while (end < *count && kind->compare(items + first * bytes, items + end * bytes) == 0)
      end++;
    if (!kind->fold(profile, items + first * bytes, end - first))
      return false;
    memmove(items + kept++ * bytes, items + first * bytes, bytes);
  }
  *count = kept;
  return true;
}

static int by_values(const void *left, const void *right) {
  const struct fs_seen_tuple *a = left, *b = right;
  int order = 0;
  for (size_t i = 0; !order && i < a->width; i++) {
    const struct fs_seen_value *x = &a->values[i], *y = &b->values[i];
    order = ORDER(x->kind, y->kind);
    if (!order && x->kind == FS_SEEN_ADDRESS)
      order = fs_identity_order(&x->symbol, &y->symbol);
    if (!order)
      order = ORDER(x->number, y->number);
  }
  return order;
}

static int by_falling_count(const void *left, const void *right) {
  const struct fs_seen_tuple *a = left, *b = right;
  return a->count != b->count ? ORDER(b->count, a->count) : by_values(a, b);
}

static bool fold_tuples(struct fs_profile *profile, void *items, size_t length) {
  (void)profile;
  struct fs_seen_tuple *run = items;
  for (size_t i = 1; i < length; i++)
    add_count(&run->count, run[i].count);
  return true;
}

static int by_key_and_shape(const void *left, const void *right) {
  const struct fs_probe_record *a = left, *b = right;
  int order = a->key != b->key ? ORDER(a->key, b->key) : ORDER(a->width, b->width);
  for (size_t i = 0; !order && i < a->width; i++) {
    const struct fs_column *x = &a->columns[i], *y = &b->columns[i];
    order = ORDER(x->key, y->key);
    if (!order)
      order = x->kind != y->kind ? ORDER(x->kind, y->kind) : ORDER(x->bits, y->bits);
  }
  return order;
}

static bool fold_probes(struct fs_profile *profile, void *items, size_t length) {
  static const struct list_kind kind = {sizeof(struct fs_seen_tuple), by_values, fold_tuples};
  struct fs_probe_record *run = items;
  size_t count = 0;
  for (size_t i = 0; i < length; i++)
    count += run[i].tuple_count;
  struct fs_seen_tuple *tuples = fs_profile_allocate(profile, count, sizeof *tuples), *end = tuples;
  if (!tuples)
    return false;
  for (size_t i = 0; i < length; i++)
    end = append(end, run[i].tuples, run[i].tuple_count, sizeof *tuples);
  for (size_t i = 1; i < length; i++)
    add_count(&run->total, run[i].total);

  coalesce(profile, &kind, tuples, &count);
  qsort(tuples, count, sizeof *tuples, by_falling_count);
  run->tuples = tuples;
  run->tuple_count = count < FS_PROBE_TUPLES ? count : FS_PROBE_TUPLES;
  return true;
}

static int by_identity_and_shape(const void *left, const void *right) {
  const struct fs_function_record *a = left, *b = right;
  int order = fs_identity_order(&a->identity, &b->identity);
  return order ? order : ORDER(a->counter_count, b->counter_count);
}

static bool fold_functions(struct fs_profile *profile, void *items, size_t length) {
  static const struct list_kind kind = {sizeof(struct fs_probe_record), by_key_and_shape,
                                        fold_probes};
  struct fs_function_record *run = items;
  for (size_t i = 1; i < length; i++)
    for (size_t counter = 0; counter < run->counter_count; counter++)
      add_count(&run->counters[counter], run[i].counters[counter]);

  size_t count = 0;
  for (size_t i = 0; i < length; i++)
    count += run[i].probe_count;
  if (!count)
    return true;
  struct fs_probe_record *probes = fs_profile_allocate(profile, count, sizeof *probes);
  if (!probes)
    return false;
  void *end = probes;
  for (size_t i = 0; i < length; i++)
    end = append(end, run[i].probes, run[i].probe_count, sizeof *probes);
  run->probes = probes;
  run->probe_count = count;
  return coalesce(profile, &kind, probes, &run->probe_count);
}

const char *fs_profile_merge(struct fs_profile *into, struct fs_profile *from) {
  static const struct list_kind kind = {sizeof(struct fs_function_record), by_identity_and_shape,
                                        fold_functions};
  size_t count = into->function_count + from->function_count;
  struct fs_function_record *all = fs_profile_allocate(into, count, sizeof *all);
  if (!all)
    return FS_PROFILE_NO_MEMORY;
  append(append(all, into->functions, into->function_count, sizeof *all), from->functions,
         from->function_count, sizeof *all);

  struct fs_profile_block **last = &from->blocks;
  while (*last)
    last = &(*last)->next;
  *last = into->blocks;
  *into = (struct fs_profile){count, all, from->blocks};
  *from = (struct fs_profile){0};
  return coalesce(into, &kind, all, &into->function_count) ? NULL : FS_PROFILE_NO_MEMORY;
}
