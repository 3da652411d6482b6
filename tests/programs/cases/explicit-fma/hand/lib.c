/* A second copy for CPUs with the instruction. It has no a * b + c that could be fused, so the bits
 * are the same. */
#include <math.h>
static inline __attribute__((always_inline)) void body(double *out, const double *in, int n,
                                                       const double *c) {
  for (int i = 0; i < n; i++) {
    double x = in[i];
    out[i] = fma(fma(fma(c[3], x, c[2]), x, c[1]), x, c[0]);
  }
}
__attribute__((target("avx2,fma"))) static void fused(double *out, const double *in, int n,
                                                      const double *c) {
  body(out, in, n, c);
}
__attribute__((noinline)) void curve(double *out, const double *in, int n, const double *c) {
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    fused(out, in, n, c);
  else
    body(out, in, n, c);
}
