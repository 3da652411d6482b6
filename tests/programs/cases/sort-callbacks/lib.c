/* A generic quicksort: the comparator and the element size are arguments. */
#include <stddef.h>

typedef int (*compare_fn)(const void *, const void *);

static void swap_bytes(char *a, char *b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char held = a[i];
    a[i] = b[i];
    b[i] = held;
  }
}

static char *median(char *a, char *b, char *c, compare_fn compare) {
  if (compare(a, b) < 0)
    return compare(b, c) < 0 ? b : compare(a, c) < 0 ? c : a;
  return compare(b, c) > 0 ? b : compare(a, c) < 0 ? a : c;
}

void sort(void *items, size_t count, size_t size, compare_fn compare) {
  char *base = items;
  while (count > 8) {
    char *last = base + (count - 1) * size;
    swap_bytes(base, median(base, base + count / 2 * size, last, compare), size);
    char *low = base, *high = last + size;
    for (;;) {
      do
        low += size;
      while (low <= last && compare(low, base) < 0);
      do
        high -= size;
      while (compare(high, base) > 0);
      if (low >= high)
        break;
      swap_bytes(low, high, size);
    }
    swap_bytes(base, high, size);
    size_t left = (size_t)(high - base) / size;
    sort(base, left, size, compare);
    base = high + size;
    count -= left + 1;
  }
  for (size_t i = 1; i < count; i++)
    for (char *at = base + i * size; at > base && compare(at - size, at) > 0; at -= size)
      swap_bytes(at - size, at, size);
}
