#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

enum { COUNT = 20000 };
struct arc {
  int64_t cost, id;
};
static uint16_t shorts[COUNT];
static int32_t ints[COUNT];
static uint64_t longs[COUNT];
static double reals[COUNT];
static struct arc arcs[COUNT];

#define ORDER(name, type)                                                                          \
  static int name(const void *a, const void *b) {                                                  \
    type x = *(const type *)a, y = *(const type *)b;                                               \
    return (x > y) - (x < y);                                                                      \
  }
ORDER(by_short, uint16_t)
ORDER(by_int, int32_t)
ORDER(by_long, uint64_t)
ORDER(by_real, double)

static int by_cost(const void *a, const void *b) {
  const struct arc *x = a, *y = b;
  if (x->cost != y->cost)
    return x->cost < y->cost ? -1 : 1;
  return (x->id > y->id) - (x->id < y->id);
}

int main(int argc, char **argv) {
  (void)argv;
  uint64_t state = (uint64_t)argc, digest = 0;
  size_t count = COUNT - (size_t)argc;
  for (size_t i = 0; i < count; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    shorts[i] = (uint16_t)(state >> 48);
    ints[i] = (int32_t)(state >> 33);
    longs[i] = state;
    reals[i] = (double)(state >> 40);
    arcs[i] = (struct arc){(int64_t)(state >> 54), (int64_t)i};
  }
  sort(shorts, count, sizeof *shorts, by_short);
  sort(ints, count, sizeof *ints, by_int);
  sort(longs, count, sizeof *longs, by_long);
  sort(reals, count, sizeof *reals, by_real);
  sort(arcs, count, sizeof *arcs, by_cost);
  for (size_t i = 0; i < count; i += 7)
    digest = digest * 31 + shorts[i] + (uint64_t)ints[i] + longs[i] + (uint64_t)reals[i] +
             (uint64_t)arcs[i].id;
  printf("%llu\n", (unsigned long long)digest);
}
