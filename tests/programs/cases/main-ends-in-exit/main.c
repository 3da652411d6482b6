/* The usage error returns, and the real work ends in exit(0). The path to exit is not the cold one.
 */
#include <stdio.h>
#include <stdlib.h>
unsigned digit_sums(unsigned, unsigned, unsigned);
int main(int argc, char **argv) {
  if (argc > 1) {
    printf("%s takes no arguments\n", argv[0]);
    return 2;
  }
  unsigned total = 0;
  for (unsigned r = 0; r < 1500; r++)
    total += digit_sums(r * 7919, 1000 + r, 16) * 31 + digit_sums(r * 7919, 1000 + r, 10);
  printf("%u\n", total);
  exit(0);
}
