// The layers live on the heap and differ in size. None overlaps another, but only a test at run
// time shows that.
#include "layer.h"
#include <cstdio>
int main() {
  uint32_t h = 1;
  std::vector<Layer> layers(48);
  for (Layer &layer : layers) {
    layer.pixels.resize(4096);
    for (uint8_t &p : layer.pixels)
      p = (h = h * 1664525u + 1013904223u) >> 24;
    layer.count = 3000 + (h >> 8) % 1000;
    layer.bias = h >> 26;
  }
  for (int r = 0; r < 20000; r++) {
    Layer &to = layers[r % 48];
    to.blend(layers[(r + 1 + h % 47) % 48]);
    h = h * 31 + to.pixels[r % 3000];
  }
  printf("%08x\n", h);
}
