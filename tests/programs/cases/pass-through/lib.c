/* The constant crosses two functions that gain nothing from it, and is changed
   by arithmetic on the way, before it reaches the loop that does. */
#include <stddef.h>
#include <stdint.h>

unsigned long batches, rows;

__attribute__((noinline)) static uint64_t digit_sum(const uint32_t *values, size_t count,
                                                    uint32_t base) {
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t value = values[i];
    for (uint32_t place = 1; place < 100000; place *= base)
      sum += value / place % base;
  }
  return sum;
}

__attribute__((noinline)) static uint64_t score_row(const uint32_t *row, size_t width,
                                                    uint32_t top_digit) {
  rows++;
  return digit_sum(row, width, top_digit + 1) ^ rows;
}

__attribute__((noinline)) uint64_t score_table(const uint32_t *table, size_t width, size_t height,
                                               uint32_t top_digit) {
  uint64_t total = 0;
  batches++;
  for (size_t y = 0; y < height; y++)
    total += score_row(table + y * width, width, top_digit);
  return total;
}
