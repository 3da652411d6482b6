#define KERNEL(name, base)                                                                         \
  __attribute__((noinline)) unsigned name(unsigned from, unsigned count) {                         \
    unsigned sum = 0;                                                                              \
    for (unsigned i = from; i < from + count; i++)                                                 \
      for (unsigned n = i; n; n /= base)                                                           \
        sum += n % base;                                                                           \
    return sum;                                                                                    \
  }
KERNEL(sums16, 16)
KERNEL(sums10, 10)
