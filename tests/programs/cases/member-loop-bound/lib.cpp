// A store of bytes might change the object's own fields, so the bound and the pointer are read
// again each time.
#include "layer.h"
__attribute__((noinline)) void Layer::blend(const Layer &other) {
  for (int i = 0; i < count; i++)
    pixels[i] = (pixels[i] * 3 + other.pixels[i] + bias) >> 2;
}
