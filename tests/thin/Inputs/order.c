/* A clone of sort that inlines these callbacks needs this module's own variables and function. */
#include "program.h"

static unsigned long calls;
static _Thread_local unsigned long ties;

__attribute__((noinline)) static int tie(void) {
  ties++;
  return 0;
}

static int rising(const void *a, const void *b) {
  calls++;
  return *(const int *)a - *(const int *)b;
}

static int falling(const void *a, const void *b) {
  long x = *(const long *)a, y = *(const long *)b;
  ties += x == y + 1;
  return x == y ? tie() : y > x;
}

__attribute__((noinline)) void sort_both_ways(int *up, long *down, size_t count) {
  sort(up, count, sizeof *up, rising);
  sort(down, count, sizeof *down, falling);
}

unsigned long comparisons(void) {
  return calls + ties;
}
