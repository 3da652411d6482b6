#include "../common.h"
struct order {
  int (*before)(uint32_t, uint32_t);
  uint32_t (*key)(uint32_t);
};
void gap_sort(uint32_t *, int, const struct order *);
