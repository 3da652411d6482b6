/* The order of the matrices is read from the input: only a profile can know it. */
__attribute__((noinline)) void multiply(unsigned *restrict out, const unsigned *restrict a,
                                        const unsigned *restrict b, int order) {
  for (int i = 0; i < order; i++)
    for (int j = 0; j < order; j++) {
      unsigned sum = 0;
      for (int k = 0; k < order; k++)
        sum += a[i * order + k] * b[k * order + j];
      out[i * order + j] = sum + 1;
    }
}
