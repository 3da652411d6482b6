#include "../common.h"
uint32_t keyed(const unsigned char *, const uint32_t *, int);
static uint32_t v[512];
int main(void) {
  uint32_t h = 0;
  for (int r = 0; r < 2000; r++) {
    unsigned char a[8], b[8];
    fill(v, 512, r);
    a[0] = 9;
    a[1] = 0;
    a[2] = 0;
    a[3] = 7;
    a[4] = 0;
    a[5] = 0;
    a[6] = 0;
    a[7] = 2;
    h = h * 31 + keyed(a, v, 512);
    b[0] = 9;
    b[1] = 0;
    b[2] = 0;
    b[3] = r;
    b[4] = 1;
    b[5] = 0;
    b[6] = 0;
    b[7] = 5;
    h = h * 31 + keyed(b, v, 512);
  }
  printf("%08x\n", h);
}
