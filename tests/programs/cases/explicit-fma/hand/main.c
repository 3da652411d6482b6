/* The checksum takes every bit of the results, which the instruction and the library call must
 * share. */
#include "../../common.h"
#include <string.h>
void curve(double *, const double *, int, const double *);
static double in[1024], out[1024], c[4] = {0.3, 1.1, -0.7, 0.09};
int main(void) {
  uint64_t h = 1, bits;
  for (int i = 0; i < 1024; i++)
    in[i] = i / 777.0;
  for (int r = 0; r < 12000; r++) {
    c[r % 4] += 1e-4;
    curve(out, in, 1024 - r % 32, c);
    memcpy(&bits, &out[r % 992], 8);
    h = h * 31 + bits;
  }
  printf("%016llx\n", (unsigned long long)h);
}
