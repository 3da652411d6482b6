#include "program.h"

#include <stdio.h>

enum { COUNT = 200 };
static struct format format;

__attribute__((noinline)) void choose_format(struct format *chosen, int wide) {
  if (wide) {
    chosen->base = 16;
    chosen->width = 8;
    puts("wide");
  } else {
    chosen->base = 10;
    chosen->width = 4;
  }
}

int main(int argc, char **argv) {
  int up[COUNT];
  long down[COUNT];
  unsigned numbers[COUNT], sum = 0;
  for (int i = 0; i < COUNT; i++)
    down[i] = up[i] = (int)(numbers[i] = (unsigned)(i * 7919 + argc) % 10007) % 97;
  sort_both_ways(up, down, COUNT - argc);
  choose_format(&format, argv[1] != NULL);
  for (int round = 0; round < 100; round++)
    sum += digit_sum(&format, numbers, COUNT - round) + remainders(numbers, COUNT - round, 7) +
           remainders(numbers, COUNT - round, 13);
  printf("%d %ld %lu %lu %u\n", up[50], down[50], swaps(), comparisons(), sum);
  return 0;
}
