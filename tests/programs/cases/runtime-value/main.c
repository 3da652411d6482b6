#include <stdio.h>
#include <stdlib.h>

void multiply(unsigned *out, const unsigned *a, const unsigned *b, int order);

int main(int argc, char **argv) {
  static unsigned x[256], y[256], step[256];
  const char *given = argc > 1 ? argv[1] : getenv("ORDER");
  int order = given ? atoi(given) : 0;
  if (order < 1 || order > 16)
    order = 2 + argc;
  for (unsigned i = 0; i < 256; i++)
    x[i] = step[i] = i * 2654435761u >> 20;
  for (int round = 0; round < 50000; round++) {
    multiply(y, x, step, order);
    multiply(x, y, step, order);
  }
  printf("%u\n", x[0] + x[order * order - 1]);
}
