#include "lto/core/base.h"

#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fs_chunk {
  struct fs_chunk *next;
  _Alignas(8) char data[];
};

/* Chunks are small enough for malloc to take them from the holes that LLVM's passes have left. */
enum { SMALLEST_CHUNK_BYTES = 4096, LARGEST_CHUNK_BYTES = 1 << 16 };

static struct fs_chunk *link_chunk(struct fs_chunk **place, struct fs_chunk *chunk) {
  if (!chunk) { /* LLVM, in the same process, has no better answer */
    perror("funcspec-lto");
    abort();
  }
  chunk->next = *place;
  return *place = chunk;
}

void *fs_alloc(struct fs_arena *arena, size_t bytes) {
  bytes = (bytes + 7) & ~(size_t)7;
  /* A large array gets a chunk of its own, where pages that it never uses cost nothing. */
  if (bytes > LARGEST_CHUNK_BYTES / 4)
    return link_chunk(arena->chunks ? &arena->chunks->next : &arena->chunks,
                      calloc(1, sizeof(struct fs_chunk) + bytes))
        ->data;
  if (!arena->chunks || bytes > arena->chunk_bytes - arena->used_bytes) {
    size_t doubled = fs_min(2 * arena->chunk_bytes + SMALLEST_CHUNK_BYTES, LARGEST_CHUNK_BYTES);
    arena->chunk_bytes = fs_max(doubled, bytes);
    arena->used_bytes = 0;
    link_chunk(&arena->chunks, malloc(sizeof(struct fs_chunk) + arena->chunk_bytes));
  }
  char *memory = arena->chunks->data + arena->used_bytes;
  arena->used_bytes += bytes;
  return memset(memory, 0, bytes);
}

void fs_arena_free(struct fs_arena *arena) {
  while (arena->chunks) {
    struct fs_chunk *next = arena->chunks->next;
    free(arena->chunks);
    arena->chunks = next;
  }
  *arena = (struct fs_arena){0};
}

void fs_return_memory(void) {
#ifdef __GLIBC__
  /* mold brings its own malloc. Then the first trim sets up glibc's, which is not safe on two
   * threads at once. */
  static pthread_mutex_t trimming = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&trimming);
  malloc_trim(0);
  pthread_mutex_unlock(&trimming);
#endif
}

void *fs_copy(struct fs_arena *arena, const void *data, size_t bytes) {
  void *copy = fs_alloc(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

char *fs_format(struct fs_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = fs_alloc(arena, bytes);
  va_start(arguments, format);
  (void)vsnprintf(text, bytes, format, arguments);
  va_end(arguments);
  return text;
}

void *fs_grow(struct fs_arena *arena, void *items, uint32_t *capacity, size_t item_bytes) {
  size_t old_bytes = *capacity * item_bytes;
  *capacity = *capacity ? 2 * *capacity : 2;
  void *grown = fs_alloc(arena, *capacity * item_bytes);
  return old_bytes ? memcpy(grown, items, old_bytes) : grown;
}

void fs_sort_items(void *items, size_t count, size_t item_bytes,
                   int (*compare)(const void *, const void *)) {
  if (count > 1)
    qsort(items, count, item_bytes, compare);
}

bool fs_contains(fs_ids ids, fs_id id) {
  fs_each (member, ids)
    if (*member == id)
      return true;
  return false;
}

int fs_by_rank(const void *a, const void *b) {
  const struct fs_ranked *x = a, *y = b;
  return x->score != y->score ? fs_order(y->score, x->score) : fs_order(x->id, y->id);
}

uint64_t fs_mix(uint64_t word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
  word = (word ^ word >> 27) * 0x94d049bb133111ebU;
  return word ^ word >> 31;
}

uint64_t fs_hash(uint64_t seed, const void *data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    seed = (seed ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
  return fs_mix(seed + bytes);
}

struct fs_map_entry {
  uint64_t key;
  uint32_t successor; /* the value plus 1, so that a free entry reads as FS_NONE */
} __attribute__((packed, aligned(4)));

static struct fs_map_entry *probe(const struct fs_map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1, at = (uint32_t)fs_mix(key) & mask;
  while (map->entries[at].successor && map->entries[at].key != key)
    at = (at + 1) & mask;
  return &map->entries[at];
}

void fs_map_reserve(struct fs_arena *arena, struct fs_map *map, uint32_t count) {
  struct fs_map old = *map;
  while (map->capacity <= count + count / 3)
    map->capacity = map->capacity ? 2 * map->capacity : 4;
  if (map->capacity == old.capacity)
    return;
  map->entries = fs_new(arena, struct fs_map_entry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.entries[i].successor)
      *probe(map, old.entries[i].key) = old.entries[i];
}

fs_id fs_map_get(const struct fs_map *map, uint64_t key) {
  return map->count ? probe(map, key)->successor - 1 : FS_NONE;
}

void fs_map_put(struct fs_arena *arena, struct fs_map *map, uint64_t key, fs_id value) {
  fs_map_reserve(arena, map, map->count + 1);
  struct fs_map_entry *entry = probe(map, key);
  map->count += !entry->successor;
  *entry = (struct fs_map_entry){key, value + 1};
}

/* Several times as fast as fs_hash, but it depends on the byte order. */
static uint64_t hash_words(const char *key, size_t bytes) {
  uint64_t hash = 0, word;
  for (; bytes >= sizeof word; key += sizeof word, bytes -= sizeof word) {
    memcpy(&word, key, sizeof word);
    hash = fs_mix(hash + word) + 1;
  }
  return fs_hash(hash, key, bytes);
}

/* Returns the key's id or FS_NONE. Leaves in `hash` its place in `by_hash`, taken or free. */
static fs_id look_up(const struct fs_table *table, const void *key, size_t bytes, uint64_t *hash) {
  for (*hash = hash_words(key, bytes);; ++*hash) {
    fs_id id = fs_map_get(&table->by_hash, *hash);
    if (id == FS_NONE ||
        (table->keys.at[id].bytes == bytes && !memcmp(table->keys.at[id].data, key, bytes)))
      return id;
  }
}

void fs_intern_all(struct fs_arena *arena, struct fs_table *table, const struct fs_table *from) {
  fs_each (key, from->keys)
    fs_intern(arena, table, key->data, key->bytes);
}

fs_id fs_find_key(const struct fs_table *table, const void *key, size_t bytes) {
  uint64_t hash;
  return look_up(table, key, bytes, &hash);
}

fs_id fs_intern(struct fs_arena *arena, struct fs_table *table, const void *key, size_t bytes) {
  uint64_t hash;
  fs_id id = look_up(table, key, bytes, &hash);
  if (id != FS_NONE)
    return id;
  fs_map_put(arena, &table->by_hash, hash, table->keys.count);
  fs_push(arena, table->keys, {fs_copy(arena, key, bytes), bytes});
  return table->keys.count - 1;
}
