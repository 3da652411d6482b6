/* An inner loop for each of the two easings that write nothing, with its usual unit. The rest take
 * the generic loop. */
#include "../motion.h"
#include <string.h>
static int gentle(struct motion *m, int t) {
  return t * t >> 12;
}
static int brisk(struct motion *m, int t) {
  return t * (8192 - t) >> 14;
}
static int bouncy(struct motion *m, int t) {
  if (t > 1024 * (m->bounces + 1))
    m->bounces++, m->distance /= 2;
  return t;
}
void choose_easing(struct motion *m, const char *name) {
  if (!strcmp(name, "gentle"))
    m->ease = gentle, m->unit = 4096;
  else if (!strcmp(name, "brisk"))
    m->ease = brisk, m->unit = 1024;
  else
    m->ease = bouncy, m->unit = 4096;
}
static inline __attribute__((always_inline)) void
add_sample(struct motion *m, int sample, int (*ease)(struct motion *, int), int unit) {
  for (int i = 0; i < m->frames; i++) {
    int part = ease(m, (i * m->step >> 8) + sample);
    m->path[i] += m->from + part * m->distance / unit;
  }
}
__attribute__((noinline)) void plan(struct motion *m) {
  for (int sample = 0; sample < m->samples; sample++) {
    if (m->frames <= 0)
      continue;
    if (m->ease == gentle && m->unit == 4096) {
      add_sample(m, sample, gentle, 4096);
      continue;
    }
    if (m->ease == brisk && m->unit == 1024) {
      add_sample(m, sample, brisk, 1024);
      continue;
    }
    for (int i = 0; i < m->frames; i++) {
      int part = m->ease(m, (i * m->step >> 8) + sample);
      m->path[i] += m->from + part * m->distance / m->unit;
    }
  }
}
