#include <stdio.h>
#include <string.h>

void mix(float *restrict out, const float *restrict in, float gain, int count);
static float in[300], out[300];
static volatile int count = 299, rounds = 5;
static volatile float gain;

int main(void) {
  unsigned hash = 1, bits;
  for (int i = 0; i < count; i++)
    in[i] = (float)((hash = hash * 1664525 + 1013904223) >> 16) / 7;
  for (int round = 0; round < rounds; round++) {
    gain = in[round] / 9000;
    mix(out, in, gain, count);
  }
  for (int i = 0; i < count; i++) {
    memcpy(&bits, &out[i], sizeof bits);
    hash = hash * 31 + bits;
  }
  printf("%08x\n", hash);
}
