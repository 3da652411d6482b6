/* Trails of many lengths. The last five places of each have a short count. */
#include "../common.h"
int hardest_stretch(const short *, int, int, const int *);
static short height[4096];
int main(void) {
  uint32_t h = 1;
  int effort[7] = {0};
  for (int i = 1; i < 4096; i++)
    height[i] = height[i - 1] + ((h = h * 1664525u + 1013904223u) >> 8) % 41 - 20;
  for (int trail = 0; trail < 1000; trail++) {
    int start = h % 2048, length = 500 + (h >> 12) % 1000;
    for (int span = 2; span <= 6; span++)
      effort[span] = 30 - 3 * span + (h >> span) % 4;
    for (int at = 0; at < length; at++)
      h = h * 31 + hardest_stretch(height + start, at, length, effort);
  }
  printf("%08x\n", h);
}
