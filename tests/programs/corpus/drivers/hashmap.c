/* stb_ds hash maps with four key types.  usage: hashmap KEYS OPERATIONS
 * stb_ds's macros need typeof, so build with -std=gnu99. */
#include "common.h"
#include "stb_ds.h"

struct cell {
  int32_t x, y, z;
};

int main(int argc, char **argv) {
  if (argc != 3 || atol(argv[1]) < 1)
    die("usage: hashmap KEYS OPERATIONS");
  size_t keys = atol(argv[1]), operations = atol(argv[2]);
  struct {
    uint32_t key, value;
  } *counts = NULL;
  struct {
    uint64_t key, value;
  } *handles = NULL;
  struct {
    struct cell key;
    uint32_t value;
  } *grid = NULL;
  struct {
    char *key;
    uint32_t value;
  } *symbols = NULL;
  char *names = xmalloc(keys * 8);
  uint32_t seed = 1;
  uint64_t h = 0;

  for (size_t i = 0; i < keys * 8; i++)
    names[i] = i % 8 < 7 ? 'a' + rnd(&seed) % 26 : 0;
  for (size_t i = 0; i < operations; i++) {
    uint32_t k = rnd(&seed) % keys, value = (uint32_t)i;
    uint64_t handle = k * UINT64_C(0x100000001b3);
    struct cell cell = {k & 31, k >> 5 & 31, k >> 10};
    char *name = names + 8 * k;
    if (i % 16 == 15) {
      (void)hmdel(counts, k);
      (void)hmdel(handles, handle);
      (void)hmdel(grid, cell);
      (void)shdel(symbols, name);
    } else if (i % 4 == 0) {
      hmput(counts, k, value);
      hmput(handles, handle, value);
      hmput(grid, cell, value);
      shput(symbols, name, value);
    } else {
      h = mix(h, hmget(counts, k));
      h = mix(h, hmget(handles, handle));
      h = mix(h, hmget(grid, cell));
      h = mix(h, shget(symbols, name));
    }
  }
  report("hashmap", h);
  return 0;
}
