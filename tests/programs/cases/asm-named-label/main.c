#include "../common.h"
uint32_t probed(uint32_t, uint32_t);
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 100000; i++)
    h = probed(h + i, 3) + probed(h, 900);
  printf("%08x\n", h);
}
