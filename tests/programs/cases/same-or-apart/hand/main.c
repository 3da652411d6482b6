/* Now and then a shop makes a forecast into another array, or moves its goods along by one place.
 */
#include "../../common.h"
void next_day(int16_t *, const int16_t *, const int16_t *, int, int16_t);
static int16_t stock[9][2048], sold[4096];
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 4096; i++)
    sold[i] = (h = h * 1664525u + 1013904223u) >> 28;
  for (int day = 0; day < 45000; day++) {
    int16_t *from = stock[day % 8], *to = day % 101 == 50   ? stock[8]
                                          : day % 103 == 70 ? from + 1
                                                            : from;
    next_day(to, from, sold + h % 2048, 2000 + h % 47, 400 + h % 300);
    h = h * 31 + to[day % 2000];
  }
  printf("%08x\n", h);
}
