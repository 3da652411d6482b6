/* Most windows lie wholly inside the map, yet each cell of each is tested against its edges. */
#include <stdint.h>
__attribute__((noinline)) int count_higher(const int16_t *map, int width, int height, int x, int y,
                                           int reach) {
  int higher = 0, own = map[y * width + x];
  for (int i = y - reach; i <= y + reach; i++)
    for (int j = x - reach; j <= x + reach; j++)
      if (i >= 0 && i < height && j >= 0 && j < width)
        higher += map[i * width + j] > own;
  return higher;
}
