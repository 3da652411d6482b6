/* Helpers shared by the drivers: a fixed PRNG, a checksum and file input. */
#ifndef CORPUS_COMMON_H
#define CORPUS_COMMON_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void die(const char *what) {
  fprintf(stderr, "error: %s\n", what);
  exit(1);
}

static inline void *xmalloc(size_t n) {
  void *p = malloc(n ? n : 1);
  if (!p)
    die("out of memory");
  return p;
}

/* xorshift32; *state must not be zero. */
static inline uint32_t rnd(uint32_t *state) {
  uint32_t x = *state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return *state = x;
}

static inline uint64_t mix(uint64_t h, uint64_t v) {
  h = (h ^ v) * UINT64_C(0x9e3779b97f4a7c15);
  return h ^ (h >> 29);
}

/* Eight bytes a step, so that checking costs little next to the workload. */
static inline uint64_t checksum(uint64_t h, const void *data, size_t n) {
  const unsigned char *p = (const unsigned char *)data;
  for (; n >= 8; n -= 8, p += 8) {
    uint64_t v;
    memcpy(&v, p, 8);
    h = mix(h, v);
  }
  while (n--)
    h = mix(h, *p++);
  return h;
}

static inline void report(const char *label, uint64_t h) {
  printf("%s %016llx\n", label, (unsigned long long)h);
}

/* Reads the 8-bit binary PPM that gen.c writes. */
static inline unsigned char *read_ppm(const char *path, int *w, int *h) {
  FILE *f = fopen(path, "rb");
  if (!f || fscanf(f, "P6 %d %d 255", w, h) != 2 || fgetc(f) != '\n')
    die("cannot read PPM header");
  size_t n = (size_t)*w * *h * 3;
  unsigned char *px = (unsigned char *)xmalloc(n);
  if (fread(px, 1, n, f) != n)
    die("short PPM");
  fclose(f);
  return px;
}

/* Derives an image of 1 to 4 channels from n RGB pixels. */
static inline unsigned char *with_channels(const unsigned char *rgb, size_t n, int channels) {
  unsigned char *px = (unsigned char *)xmalloc(n * channels);
  for (size_t i = 0; i < n; i++)
    for (int c = 0; c < channels; c++)
      px[i * channels + c] = c < 3 ? rgb[i * 3 + c] : rgb[i * 3] | 0xc0;
  return px;
}

#endif
