/* A second loop for equal pointers, in which each element depends only on itself. */
#include <stdint.h>
static int16_t after(int16_t held, int16_t sold, int16_t shelf) {
  int16_t left = held > sold ? held - sold : 0;
  return left < shelf / 4 ? left + shelf / 2 : left;
}
__attribute__((noinline)) void next_day(int16_t *tomorrow, const int16_t *today,
                                        const int16_t *sold, int n, int16_t shelf) {
  if (tomorrow == today) {
    for (int i = 0; i < n; i++)
      tomorrow[i] = after(tomorrow[i], sold[i], shelf);
    return;
  }
  for (int i = 0; i < n; i++)
    tomorrow[i] = after(today[i], sold[i], shelf);
}
