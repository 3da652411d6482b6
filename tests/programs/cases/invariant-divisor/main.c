/* No constant and no profile can name the divisor: it has thousands of values. */
#include "../common.h"
void scale_row(uint32_t *, const uint32_t *, int, uint32_t);
static uint32_t in[2048], out[2048];
int main(void) {
  uint32_t h = 1;
  fill(in, 2048, 7);
  for (int i = 0; i < 2048; i++)
    in[i] >>= 12;
  for (int r = 0; r < 20000; r++) {
    scale_row(out, in, 2048 - r % 64, 1000 + h % 50000);
    h = h * 31 + out[r % 1024];
  }
  printf("%08x\n", h);
}
