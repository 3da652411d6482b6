/* Memory and containers. Everything is allocated from an arena and freed with it. */
#ifndef FUNCSPEC_CORE_BASE_H
#define FUNCSPEC_CORE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A dense index. Ids are handed out in an order that no address affects. */
typedef uint32_t fs_id;
#define FS_NONE UINT32_MAX

#define fs_min(a, b) ((a) < (b) ? (a) : (b))
#define fs_max(a, b) ((a) > (b) ? (a) : (b))
#define fs_order(a, b) (((a) > (b)) - ((a) < (b)))

struct fs_arena {
  struct fs_chunk *chunks;
  size_t used_bytes, chunk_bytes; /* of the newest chunk */
};

void *fs_alloc(struct fs_arena *arena, size_t bytes) __attribute__((returns_nonnull)); /* zeroed */
void fs_arena_free(struct fs_arena *arena);
/* Declares an arena that is freed when its scope ends. */
#define fs_scratch(name) __attribute__((cleanup(fs_arena_free))) struct fs_arena name = {}
/* Gives freed pages back to the system, so that a large arena does not add to the link's peak. */
void fs_return_memory(void);
void *fs_copy(struct fs_arena *arena, const void *data, size_t bytes);
char *fs_format(struct fs_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define fs_new(arena, type, count) ((type *)fs_alloc(arena, sizeof(type) * (count)))

#define fs_vec(...)                                                                                \
  struct {                                                                                         \
    __VA_ARGS__ *at;                                                                               \
    uint32_t count, capacity;                                                                      \
  }
typedef fs_vec(fs_id) fs_ids;

void *fs_grow(struct fs_arena *arena, void *items, uint32_t *capacity, size_t item_bytes);
#define fs_push(arena, vec, ...)                                                                   \
  do {                                                                                             \
    __typeof__(*(vec).at) pushed_ = __VA_ARGS__;                                                   \
    if ((vec).count == (vec).capacity)                                                             \
      (vec).at = (__typeof__((vec).at))fs_grow(arena, (void *)(vec).at, &(vec).capacity,           \
                                               sizeof(__typeof__(pushed_)));                       \
    (vec).at[(vec).count++] = pushed_;                                                             \
  } while (0)
/* Gives an empty vector room, to save the copies that growing leaves in the arena. */
#define fs_reserve(arena, vec, room)                                                               \
  ((vec).capacity = (room), (vec).at = fs_new(arena, __typeof__(*(vec).at), (vec).capacity))
#define fs_pop(vec) ((vec).at[--(vec).count])
/* The vector must not grow meanwhile. */
#define fs_each(item, vec)                                                                         \
  for (__typeof__(*(vec).at) *(item) = (vec).at; (item) && (item) != (vec).at + (vec).count;       \
       (item)++)
void fs_sort_items(void *items, size_t count, size_t item_bytes,
                   int (*compare)(const void *, const void *));
#define fs_sort(vec, compare)                                                                      \
  fs_sort_items((void *)(vec).at, (vec).count, sizeof(__typeof__(*(vec).at)), compare)
bool fs_contains(fs_ids ids, fs_id id);

/* An id with a score, to sort by falling score and then by id. */
struct fs_ranked {
  double score;
  fs_id id;
};
typedef fs_vec(struct fs_ranked) fs_ranking;
int fs_by_rank(const void *a, const void *b);

/* A hash map from a 64-bit key to an id. It cannot be iterated, so addresses may serve as keys. */
struct fs_map {
  struct fs_map_entry *entries;
  uint32_t count, capacity;
};

void fs_map_reserve(struct fs_arena *arena, struct fs_map *map, uint32_t count);
fs_id fs_map_get(const struct fs_map *map, uint64_t key); /* or FS_NONE */
/* The value must not be FS_NONE. */
void fs_map_put(struct fs_arena *arena, struct fs_map *map, uint64_t key, fs_id value);
static inline bool fs_map_has(const struct fs_map *map, uint64_t key) {
  return fs_map_get(map, key) != FS_NONE;
}
/* For a map that serves as a set. Returns whether the key is new. */
static inline bool fs_set_add(struct fs_arena *arena, struct fs_map *set, uint64_t key) {
  uint32_t before = set->count;
  fs_map_put(arena, set, key, 0);
  return set->count > before;
}
#define fs_pair(a, b) ((uint64_t)(a) << 32 | (uint32_t)(b))

struct fs_key {
  const void *data;
  size_t bytes;
};

/* Numbers byte strings from 0, in order of first sight. Keys must have no padding. */
struct fs_table {
  struct fs_map by_hash;
  fs_vec(struct fs_key) keys;
};

fs_id fs_intern(struct fs_arena *arena, struct fs_table *table, const void *key, size_t bytes);
void fs_intern_all(struct fs_arena *arena, struct fs_table *table, const struct fs_table *from);

fs_id fs_find_key(const struct fs_table *table, const void *key, size_t bytes); /* or FS_NONE */
static inline bool fs_has_key(const struct fs_table *table, const struct fs_key *key) {
  return fs_find_key(table, key->data, key->bytes) != FS_NONE;
}

uint64_t fs_mix(uint64_t word);
uint64_t fs_hash(uint64_t seed, const void *data, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
