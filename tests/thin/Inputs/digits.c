#include "program.h"

__attribute__((noinline)) unsigned digit_sum(const struct format *format, const unsigned *numbers,
                                             size_t count) {
  unsigned sum = 0;
  for (size_t i = 0; i < count; i++)
    for (unsigned rest = numbers[i], place = 0; place < format->width; place++) {
      sum += rest % format->base;
      rest /= format->base;
    }
  return sum;
}

__attribute__((noinline)) unsigned remainders(const unsigned *numbers, size_t count,
                                              unsigned divisor) {
  unsigned sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += numbers[i] % divisor;
  return sum;
}
