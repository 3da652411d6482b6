#include "api.h"
NOINLINE void gap_sort(uint32_t *v, int n, const struct order *o) {
  for (int gap = n / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11)
    for (int i = gap; i < n; i++) {
      uint32_t x = v[i];
      int j = i;
      for (; j >= gap && o->before(o->key(x), o->key(v[j - gap])); j -= gap)
        v[j] = v[j - gap];
      v[j] = x;
    }
}
