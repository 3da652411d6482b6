#include "../common.h"
uint32_t digest(uint32_t, uint32_t);
extern uint32_t seen[16];
static volatile int reps = 40;
int main(void) {
  uint32_t h = 1;
  for (int a = 0; a < reps; a++)
    for (int b = 0; b < reps; b++)
      for (int c = 0; c < reps; c++) {
        h = digest(h, 11);
        h = digest(h, 22);
        h = digest(h, 33);
        h = digest(h, 44);
        h = digest(h, 55);
        h = digest(h, 66);
      }
  for (int i = 0; i < 16; i++)
    h = h * 31 + seen[i];
  printf("%08x\n", h);
}
