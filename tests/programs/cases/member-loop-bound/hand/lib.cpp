// One test that the bytes written lie outside both objects, and then the fields are read once.
#include "../layer.h"
static bool outside(const uint8_t *bytes, int n, const Layer *layer) {
  return uintptr_t(bytes) + n <= uintptr_t(layer) || uintptr_t(layer + 1) <= uintptr_t(bytes);
}
__attribute__((noinline)) void Layer::blend(const Layer &other) {
  uint8_t *to = pixels.data(), add = bias;
  const uint8_t *from = other.pixels.data();
  int n = count;
  if (outside(to, n, this) && outside(to, n, &other))
    for (int i = 0; i < n; i++)
      to[i] = (to[i] * 3 + from[i] + add) >> 2;
  else
    for (int i = 0; i < count; i++)
      pixels[i] = (pixels[i] * 3 + other.pixels[i] + bias) >> 2;
}
