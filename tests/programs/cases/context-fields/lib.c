/* A generic hash table: its constants sit in fields of a heap object, written
   once by the constructor. No call passes them as arguments. */
#include "table.h"

#include <stdlib.h>
#include <string.h>

struct table *table_new(size_t slots, size_t key_size, uint64_t (*hash)(const void *),
                        int (*equal)(const void *, const void *)) {
  struct table *table = malloc(sizeof *table);
  if (!table)
    abort();
  *table = (struct table){key_size,
                          slots - 1,
                          0,
                          hash,
                          equal,
                          calloc(slots, key_size),
                          calloc(slots, sizeof(uint32_t))};
  if (!table->keys || !table->counts)
    abort();
  return table;
}

static size_t find_slot(const struct table *table, const void *key) {
  size_t slot = table->hash(key) & table->mask;
  while (table->counts[slot] && !table->equal(table->keys + slot * table->key_size, key))
    slot = (slot + 1) & table->mask;
  return slot;
}

__attribute__((noinline)) uint32_t table_add(struct table *table, const void *key) {
  size_t slot = find_slot(table, key);
  memcpy(table->keys + slot * table->key_size, key, table->key_size);
  table->used += !table->counts[slot];
  return ++table->counts[slot];
}

__attribute__((noinline)) uint32_t table_count(const struct table *table, const void *key) {
  return table->counts[find_slot(table, key)];
}
