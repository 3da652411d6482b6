#include <stddef.h>

typedef int comparison(const void *, const void *);
struct format {
  unsigned base, width;
};

void sort(void *items, size_t count, size_t size, comparison *compare);
unsigned long swaps(void);
void sort_both_ways(int *up, long *down, size_t count);
unsigned long comparisons(void);

void choose_format(struct format *format, int wide);
unsigned digit_sum(const struct format *format, const unsigned *numbers, size_t count);
unsigned remainders(const unsigned *numbers, size_t count, unsigned divisor);
