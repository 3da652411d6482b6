/* Small out-of-line kernel; a known radix removes a hardware divide. */
#include "../common.h"
NOINLINE uint32_t digit_sums(const uint32_t *v, int n, uint32_t radix) {
  uint32_t t = 0;
  for (int i = 0; i < n; i++)
    for (uint32_t x = v[i]; x; x /= radix)
      t += x % radix;
  return t;
}
