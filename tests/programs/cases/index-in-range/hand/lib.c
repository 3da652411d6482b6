/* One test of the window's corners, and then a nest with no tests. */
#include <stdint.h>
__attribute__((noinline)) int count_higher(const int16_t *map, int width, int height, int x, int y,
                                           int reach) {
  int higher = 0, own = map[y * width + x];
  if (y >= reach && y + reach < height && x >= reach && x + reach < width) {
    for (int i = y - reach; i <= y + reach; i++)
      for (int j = x - reach; j <= x + reach; j++)
        higher += map[i * width + j] > own;
    return higher;
  }
  for (int i = y - reach; i <= y + reach; i++)
    for (int j = x - reach; j <= x + reach; j++)
      if (i >= 0 && i < height && j >= 0 && j < width)
        higher += map[i * width + j] > own;
  return higher;
}
