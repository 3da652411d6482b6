/* One blur for every pixel format: channel count and radius are arguments. */
#include <stdint.h>

static int clamp(int value, int limit) {
  return value < 0 ? 0 : value >= limit ? limit - 1 : value;
}

__attribute__((noinline)) void blur(uint8_t *restrict out, const uint8_t *restrict in, int width,
                                    int height, int channels, int radius) {
  int taps = 2 * radius + 1;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < channels; c++) {
        unsigned sum = 0;
        for (int dy = -radius; dy <= radius; dy++)
          sum += in[(clamp(y + dy, height) * width + x) * channels + c];
        out[(y * width + x) * channels + c] = (uint8_t)(sum / (unsigned)taps);
      }
}
