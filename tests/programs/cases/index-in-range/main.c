/* The map's size and the window's reach change all the time, so no constant is worth a clone. */
#include "../common.h"
int count_higher(const int16_t *, int, int, int, int, int);
static int16_t map[700 * 700];
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 700 * 700; i++)
    map[i] = (h = h * 1664525u + 1013904223u) >> 20;
  for (int r = 0; r < 30000; r++) {
    int width = 600 + r % 97, height = 600 + r % 89;
    h = h * 1664525u + 1013904223u;
    h += count_higher(map, width, height, (h >> 8) % width, (h >> 19) % height, 8 + r % 23);
  }
  printf("%08x\n", h);
}
