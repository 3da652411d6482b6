/* The source asks for fma by name. It rounds once on every CPU, but the baseline makes it a library
 * call. */
#include <math.h>
__attribute__((noinline)) void curve(double *out, const double *in, int n, const double *c) {
  for (int i = 0; i < n; i++) {
    double x = in[i];
    out[i] = fma(fma(fma(c[3], x, c[2]), x, c[1]), x, c[0]);
  }
}
