/* The step comes from the input, here a channel count that is read at run time. It is 1, as it
 * mostly is. */
#include "../common.h"
void mix(float *, const float *, size_t, size_t, size_t, float);
static float track[2048], voice[2048];
static volatile int channels_in_file = 1;
int main(void) {
  uint32_t h = 1;
  int channels = channels_in_file;
  for (int i = 0; i < 2048; i++)
    voice[i] = 1 + ((h = h * 1664525u + 1013904223u) >> 20);
  for (int r = 0; r < 50000; r++) {
    for (int c = 0; c < channels; c++)
      mix(track, voice, c + r % 32, 2048 - r % 61, channels, 1 + r % 37);
    h = h * 31 + (uint32_t)track[r % 2048];
  }
  printf("%08x\n", h);
}
