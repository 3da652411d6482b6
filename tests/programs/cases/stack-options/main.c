/* Constant fields are stored to stack structs well before, and in another
   block than, the calls; one field of each struct is not constant. */
#include "api.h"
static uint32_t v[2048];
int main(void) {
  uint32_t out[64] = {0}, h = 0;
  struct layout a = {13, 1, out}, b = {32, 2, out + 16};
  for (int r = 0; r < 4000; r++) {
    fill(v, 2048, r);
    if (v[9] & 256)
      tally(&a, v, 2048);
    else
      tally(&b, v, 2048);
  }
  for (int i = 0; i < 64; i++)
    h = h * 31 + out[i];
  printf("%08x\n", h);
}
