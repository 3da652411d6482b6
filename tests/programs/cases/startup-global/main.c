#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

void configure(int hard, int surround);
void render(int32_t *out, const int32_t *a, const int32_t *b, size_t frames);

static int32_t out[4096 * 6], a[4096 * 6], b[4096];

int main(int argc, char **argv) {
  (void)argv;
  uint32_t digest = 0;
  configure(argc > 1, argc > 2);
  for (uint32_t i = 0; i < 4096 * 6; i++)
    a[i] = (int32_t)(i * 2654435761u >> 16);
  for (int block = 0; block < 300; block++) {
    b[block] = block * 131;
    render(out, a, b, 4096 - (size_t)argc);
    digest = digest * 31 + (uint32_t)out[block * 2];
  }
  printf("%u\n", digest);
}
