/* Four cold calls come first and four hot ones last: a cap on the number of
   clones, or a budget spent in call order, picks the wrong ones. */
#include <stdint.h>
#include <stdio.h>

void blur(uint8_t *out, const uint8_t *in, int width, int height, int channels, int radius);

static uint8_t front[128 * 128 * 4], back[128 * 128 * 4];

int main(int argc, char **argv) {
  (void)argv;
  int side = 128 - argc;
  uint32_t digest = 0;
  for (unsigned i = 0; i < sizeof front; i++)
    front[i] = (uint8_t)(i * 2654435761u >> 24);
  if (argc > 5) {
    blur(back, front, side, side, 1, 5);
    blur(front, back, side, side, 2, 6);
    blur(back, front, side, side, 3, 7);
    blur(front, back, side, side, 4, 8);
  }
  for (int frame = 0; frame < 8 + argc; frame++) {
    blur(back, front, side, side, 1, 1);
    blur(front, back, side, side, 3, 1);
    blur(back, front, side, side, 4, 2);
    blur(front, back, side, side, 2, 2);
    for (unsigned i = 0; i < sizeof front; i += 97)
      digest = digest * 31 + front[i];
  }
  printf("%u\n", digest);
}
