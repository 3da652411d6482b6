/* Each day starts with an empty log, which grows eight or nine times in thousands of loads. */
#include "../../common.h"
void open_log(int, int, int), log_loads(const int16_t *, int);
uint32_t close_log(void);
static int16_t readings[4096];
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 4096; i++)
    readings[i] = 500 + ((h = h * 1664525u + 1013904223u) >> 18);
  for (int day = 0; day < 4000; day++) {
    open_log(100 + h % 300, 200 + (h >> 9) % 100, 12000 + h % 4000);
    for (int shift = 0; shift < 3; shift++)
      log_loads(readings + (h >> shift) % 1000, 2500 + (h >> 4 * shift) % 500);
    h = h * 31 + close_log();
  }
  printf("%08x\n", h);
}
