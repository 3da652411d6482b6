/* A dispatch pointer and a width, each set at start-up to one of two constants. */
#include <stddef.h>
#include <stdint.h>

static int32_t mix_soft(int32_t a, int32_t b) {
  return (a + b) >> 1;
}
static int32_t mix_hard(int32_t a, int32_t b) {
  return a > b ? a : b;
}

static int32_t (*mix)(int32_t, int32_t);
static int lanes;

__attribute__((noinline)) void configure(int hard, int surround) {
  mix = hard ? mix_hard : mix_soft;
  lanes = surround ? 6 : 2;
}

__attribute__((noinline)) void render(int32_t *restrict out, const int32_t *restrict a,
                                      const int32_t *restrict b, size_t frames) {
  for (size_t i = 0; i < frames; i++)
    for (int lane = 0; lane < lanes; lane++)
      out[i * (size_t)lanes + (size_t)lane] = mix(a[i * (size_t)lanes + (size_t)lane], b[i]);
}
