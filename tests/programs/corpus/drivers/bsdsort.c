/* libbsd's mergesort and heapsort over four element types.  usage: bsdsort N */
#include "common.h"

int mergesort(void *, size_t, size_t, int (*)(const void *, const void *));
int heapsort(void *, size_t, size_t, int (*)(const void *, const void *));

struct record {
  uint64_t group, id, payload;
};

static int cmp_u32(const void *a, const void *b) {
  uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

static int cmp_double(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static int cmp_record(const void *a, const void *b) {
  const struct record *x = a, *y = b;
  if (x->group != y->group)
    return x->group < y->group ? -1 : 1;
  return (x->id > y->id) - (x->id < y->id);
}

static int cmp_string(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: bsdsort N");
  size_t n = strtoul(argv[1], NULL, 10);
  uint32_t seed = 1, *ints = xmalloc(n * sizeof *ints);
  double *reals = xmalloc(n * sizeof *reals);
  struct record *records = xmalloc(n * sizeof *records);
  char *pool = xmalloc(n * 8), **strings = xmalloc(n * sizeof *strings);

  for (int use_heap = 0; use_heap < 2; use_heap++) {
    for (size_t i = 0; i < n; i++) {
      ints[i] = rnd(&seed);
      reals[i] = rnd(&seed) / 7.0;
      records[i] = (struct record){rnd(&seed) % 1000, i, ints[i]};
      strings[i] = pool + 8 * i;
      for (int j = 0; j < 8; j++)
        strings[i][j] = j < 7 ? 'a' + rnd(&seed) % 26 : 0;
    }
    int failed = 0;
    if (use_heap) {
      failed |= heapsort(ints, n, sizeof *ints, cmp_u32);
      failed |= heapsort(reals, n, sizeof *reals, cmp_double);
      failed |= heapsort(records, n, sizeof *records, cmp_record);
      failed |= heapsort(strings, n, sizeof *strings, cmp_string);
    } else {
      failed |= mergesort(ints, n, sizeof *ints, cmp_u32);
      failed |= mergesort(reals, n, sizeof *reals, cmp_double);
      failed |= mergesort(records, n, sizeof *records, cmp_record);
      failed |= mergesort(strings, n, sizeof *strings, cmp_string);
    }
    if (failed)
      die("sort failed");
    uint64_t h = checksum(0, ints, n * sizeof *ints);
    h = checksum(h, reals, n * sizeof *reals);
    h = checksum(h, records, n * sizeof *records);
    for (size_t i = 0; i < n; i++)
      h = checksum(h, strings[i], 8);
    report(use_heap ? "heapsort" : "mergesort", h);
  }
  return 0;
}
