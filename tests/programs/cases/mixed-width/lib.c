/* Reads eight bytes at once from memory the caller wrote one byte at a time. */
#include "../common.h"
#include <string.h>
NOINLINE uint32_t keyed(const unsigned char *id, const uint32_t *v, int n) {
  uint64_t k;
  memcpy(&k, id, 8);
  uint32_t h = 0, d = (uint32_t)(k >> 24) | 1;
  for (int i = 0; i < n; i++)
    h += v[i] / d + (k < 256 ? 1 : (uint32_t)(k >> 56));
  return h;
}
