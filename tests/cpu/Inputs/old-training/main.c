#include <stdio.h>

int dot(short *to, const short *from, int count);

short cells[2][4000] = {{1, 2, 3}, {4, 5, 6}};
volatile int first, second = 1, count = 4000;

int main(void) {
  unsigned sum = 0;
  for (int round = 0; round < 2000; round++) {
    sum += dot(cells[first], cells[second], count);
    sum += dot(cells[second], cells[first], count);
  }
  printf("%u\n", sum);
}
