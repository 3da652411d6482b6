#include <stdio.h>
unsigned load_of(const unsigned *, int, unsigned, unsigned (*)(unsigned));
static unsigned keys[20000];
static unsigned fold(unsigned x) {
  return x ^ x >> 11;
}
static unsigned triple(unsigned x) {
  return 3 * x + 1;
}
int main(int argc, char **argv) {
  unsigned state = 7;
  for (int i = 0; i < 20000; i++)
    keys[i] = state = state * 22695477u + 1;
  printf("%08x %08x\n", load_of(keys, 19999 + argc, 128, fold),
         load_of(keys, 19999 + argc, 32, triple));
}
