/* Each row is scaled by its own peak, so the divisor is fixed in the loop and new in every call. */
#include <stdint.h>
__attribute__((noinline)) void scale_row(uint32_t *out, const uint32_t *in, int n, uint32_t peak) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] * 255 / peak;
}
