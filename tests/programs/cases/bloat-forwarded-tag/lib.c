/* Should NOT be cloned: the tag is barely used and the body is large. */
#include "../common.h"
uint32_t seen[16];
NOINLINE void note(uint32_t tag, uint32_t h) {
  seen[(tag + h) & 15]++;
}
NOINLINE uint32_t digest(uint32_t h, uint32_t tag) {
  STIR64(h, 1)
  if (tag & 1)
    note(tag * 3 + 1, h);
  else
    note(tag / 2, ~h);
  return h;
}
