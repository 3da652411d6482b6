/* A division that only a clone can turn into a multiplication. */
__attribute__((noinline)) unsigned sum(unsigned count, unsigned divisor) {
  unsigned total = 0;
  for (unsigned i = 0; i < count; i++)
    total += (i ^ total) % divisor;
  return total;
}
