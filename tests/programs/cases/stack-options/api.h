#include "../common.h"
struct layout {
  uint32_t buckets, stride;
  uint32_t *out;
};
void tally(const struct layout *, const uint32_t *, int);
