/* A literal base removes the divisions. */
__attribute__((noinline)) unsigned digit_sums(unsigned from, unsigned count, unsigned base) {
  unsigned sum = 0;
  for (unsigned i = from; i < from + count; i++)
    for (unsigned n = i; n; n /= base)
      sum += n % base;
  return sum;
}
