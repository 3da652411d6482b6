#include "table.h"

#include <stdio.h>

static uint64_t hash_word(const void *key) {
  return *(const uint32_t *)key * 0x9e3779b97f4a7c15u >> 40;
}
static int equal_word(const void *a, const void *b) {
  return *(const uint32_t *)a == *(const uint32_t *)b;
}
static uint64_t hash_long(const void *key) {
  return *(const uint64_t *)key * 0xc2b2ae3d27d4eb4fu >> 40;
}
static int equal_long(const void *a, const void *b) {
  return *(const uint64_t *)a == *(const uint64_t *)b;
}

struct table *words, *longs;

__attribute__((noinline)) static void set_up(void) {
  words = table_new(1 << 16, sizeof(uint32_t), hash_word, equal_word);
  longs = table_new(1 << 16, sizeof(uint64_t), hash_long, equal_long);
}

int main(int argc, char **argv) {
  (void)argv;
  uint64_t state = (uint64_t)argc, digest = 0;
  set_up();
  for (int i = 0; i < 200000; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint32_t word = (uint32_t)(state >> 49) * 77777u;
    uint64_t wide = (state >> 30 & 0x7fff) * 0x10001000100u;
    digest += table_add(words, &word) + table_add(longs, &wide);
    word += 77777u;
    digest += table_count(words, &word);
  }
  printf("%llu %zu %zu\n", (unsigned long long)digest, words->used, longs->used);
}
