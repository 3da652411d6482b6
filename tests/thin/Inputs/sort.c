#include "program.h"

#include <string.h>

static unsigned long calls; /* order.c has one of this name too */

__attribute__((noinline)) void sort(void *items, size_t count, size_t size, comparison *compare) {
  char *base = items, spare[16];
  for (size_t i = 1; i < count; i++)
    for (char *at = base + i * size; at > base && compare(at - size, at) > 0; at -= size) {
      memcpy(spare, at, size);
      memcpy(at, at - size, size);
      memcpy(at - size, spare, size);
      calls++;
    }
}

unsigned long swaps(void) {
  return calls;
}
