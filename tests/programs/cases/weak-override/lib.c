/* Built as a shared library. The executable overrides `policy`, so a clone
   of this default body must never be called. */
#include "../common.h"
__attribute__((weak)) uint32_t policy(uint32_t h, uint32_t mode) {
  MODE_HEAVY_BODY(h, mode);
  return h;
}
uint32_t drive(int n) {
  uint32_t h = 1;
  for (int i = 0; i < n; i++)
    h = policy(h + i, 3) + policy(h, 900);
  return h;
}
