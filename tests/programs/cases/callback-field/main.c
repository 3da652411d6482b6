/* The easings are named in a style sheet. Two are common, and the third is rare. Three motions have
 * a unit of their own. */
#include "../common.h"
#include "motion.h"
#include <string.h>
static const char *volatile styles[] = {"gentle", "brisk", "bouncy"};
static short paths[64][1024];
static struct motion motions[64];
int main(void) {
  uint32_t h = 1;
  for (int i = 0; i < 64; i++) {
    choose_easing(&motions[i], styles[i == 40 || i == 41 ? 2 : i % 3 == 0]);
    motions[i].path = paths[i];
    if (i == 20 || i == 21)
      motions[i].unit += i;
    if (i == 41)
      motions[i].unit /= 4;
  }
  for (int r = 0; r < 8000; r++) {
    struct motion *m = &motions[r % 64];
    m->samples = 3 + (h >> 16) % 5, m->frames = 600 + h % 400;
    m->step = (4096 << 8) / m->frames;
    m->from = h >> 23, m->distance = 200 + (h >> 8) % 3000, m->bounces = 0;
    memset(m->path, 0, sizeof *paths);
    plan(m);
    h = h * 31 + m->path[r % 600];
  }
  printf("%08x\n", h);
}
