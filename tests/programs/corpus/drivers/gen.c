/* Deterministic input generator (integer arithmetic only); writes to stdout.
 *   gen [other] text BYTES | ppm W H | pcm SAMPLES | yaml RECORDS
 * `other` gives different data of the same kind, for training a profile. */
#include "common.h"

enum { VOCABULARY = 4096 };
static uint32_t seed = 12345;
static char words[VOCABULARY][12];

static void make_words(void) {
  static const char letters[] = "eeeeetttaaaooiinnsshhrrddlcumwfgypbvk";
  for (int i = 0; i < VOCABULARY; i++)
    for (int j = 0, n = 2 + rnd(&seed) % 8; j < n; j++)
      words[i][j] = letters[rnd(&seed) % (sizeof letters - 1)];
}

/* Roughly Zipf-distributed. */
static const char *word(void) {
  uint32_t range = VOCABULARY >> (rnd(&seed) % 10);
  return words[rnd(&seed) % range];
}

static int triangle(int x, int period) {
  return abs(x % period * 510 / period - 255);
}

static void text(long bytes) {
  while (bytes > 0) {
    const char *w = word();
    bytes -= printf("%s%c", w, rnd(&seed) % 12 ? ' ' : '\n');
  }
}

static void ppm(int w, int h) {
  printf("P6\n%d %d\n255\n", w, h);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int tile = (x / 61 + y / 47) % 3;
      for (int c = 0; c < 3; c++) {
        int v = triangle(x + 2 * y, 400 + 130 * c) + triangle(x * y / 97, 300 + 70 * c);
        putchar(v / 3 + tile * 30 + (tile ? (int)(rnd(&seed) % 6) : 0));
      }
    }
}

/* Speech-like 16-bit little-endian mono: a pulse train through a resonator. */
static void pcm(long samples) {
  int y1 = 0, y2 = 0, pitch = 100, a1 = 400;
  for (long i = 0; i < samples; i++) {
    if (i % 2400 == 0) {
      pitch = 70 + rnd(&seed) % 90;
      a1 = 300 + rnd(&seed) % 170;
    }
    int x = (i % pitch ? 0 : 3000) + (int)(rnd(&seed) % 201) - 100;
    int y = x + (a1 * y1 - 232 * y2) / 256;
    y2 = y1;
    y1 = y;
    putchar((unsigned)y & 255);
    putchar((unsigned)y >> 8 & 255);
  }
}

static void yaml(long records) {
  for (long i = 0; i < records; i++) {
    printf("- id: %ld\n  name: %s\n", i, word());
    printf("  tags: [%s", word());
    printf(", %s]\n  note: \"", word());
    for (int j = 0; j < 6; j++)
      printf("%s ", word());
    printf("\"\n  limits:\n    size: %u\n", (unsigned)(rnd(&seed) % 100000));
    printf("    body: |\n      %s\n", word());
  }
}

int main(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "other")) {
    seed = 987654321;
    argc--;
    argv++;
  }
  make_words();
  if (argc == 3 && !strcmp(argv[1], "text"))
    text(atol(argv[2]));
  else if (argc == 4 && !strcmp(argv[1], "ppm"))
    ppm(atoi(argv[2]), atoi(argv[3]));
  else if (argc == 3 && !strcmp(argv[1], "pcm"))
    pcm(atol(argv[2]));
  else if (argc == 3 && !strcmp(argv[1], "yaml"))
    yaml(atol(argv[2]));
  else
    die("usage: gen [other] text BYTES | ppm W H | pcm SAMPLES | yaml RECORDS");
  return 0;
}
