#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

uint64_t score_table(const uint32_t *table, size_t width, size_t height, uint32_t top_digit);

static uint32_t table[256 * 256];

int main(int argc, char **argv) {
  (void)argv;
  size_t side = 256 - (size_t)argc;
  uint64_t digest = 0;
  for (uint32_t i = 0; i < 256 * 256; i++)
    table[i] = i * 2654435761u;
  for (int round = 0; round < 4 + argc; round++) {
    digest = digest * 31 + score_table(table, side, side, 7);
    digest = digest * 31 + score_table(table, side, side, 15);
  }
  printf("%llu\n", (unsigned long long)digest);
}
