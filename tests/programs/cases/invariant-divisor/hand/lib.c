/* The reciprocal is worked out once before the loop. It is exact for every 32-bit dividend. */
#include <stdint.h>
__attribute__((noinline)) void scale_row(uint32_t *out, const uint32_t *in, int n, uint32_t peak) {
  if (n < 16 || peak < 2) {
    for (int i = 0; i < n; i++)
      out[i] = in[i] * 255 / peak;
    return;
  }
  int bits = 32 - __builtin_clz(peak - 1);
  uint32_t magic = (((1ull << bits) - peak) << 32) / peak + 1;
  for (int i = 0; i < n; i++) {
    uint32_t x = in[i] * 255, high = (uint64_t)x * magic >> 32;
    out[i] = (high + ((x - high) >> 1)) >> (bits - 1);
  }
}
