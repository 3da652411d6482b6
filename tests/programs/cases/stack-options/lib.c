#include "api.h"
NOINLINE void tally(const struct layout *l, const uint32_t *v, int n) {
  uint32_t b = l->buckets, s = l->stride, *o = l->out;
  for (int i = 0; i < n; i += s)
    o[v[i] % b] += v[i] / b;
}
