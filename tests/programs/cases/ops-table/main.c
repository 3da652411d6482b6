/* Callbacks reached through constant tables, not passed directly. */
#include "api.h"
static int lt(uint32_t a, uint32_t b) {
  return a < b;
}
static int gt(uint32_t a, uint32_t b) {
  return a > b;
}
static uint32_t same(uint32_t a) {
  return a;
}
static uint32_t turn(uint32_t a) {
  return a << 16 | a >> 16;
}
static const struct order up = {lt, same}, down = {gt, turn};
static uint32_t v[2048];
int main(void) {
  uint32_t h = 0;
  for (int r = 0; r < 150; r++) {
    fill(v, 2048, r);
    gap_sort(v, 2048, &up);
    h = h * 31 + v[r];
    gap_sort(v, 2048, &down);
    h = h * 31 + v[r];
  }
  printf("%08x\n", h);
}
