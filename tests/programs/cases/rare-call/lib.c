/* A weighbridge logs each load. Its globals are read and written in memory every time, only because
 * a full log calls grow(). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static int32_t *entries;
static size_t used, room;
static int tare, scale, limit, heaviest, overloads;
static uint32_t total;
__attribute__((noinline)) static void grow(void) {
  room = room ? room * 2 : 64;
  if (room > 1 << 20)
    fprintf(stderr, "the log now holds %zu loads\n", used);
  entries = realloc(entries, room * sizeof *entries);
  if (!entries)
    abort();
}
void open_log(int new_tare, int new_scale, int new_limit) {
  tare = new_tare, scale = new_scale, limit = new_limit;
  total = heaviest = overloads = 0;
}
__attribute__((noinline)) void log_loads(const int16_t *readings, int n) {
  for (int i = 0; i < n; i++) {
    if (used == room)
      grow();
    int weight = (readings[i] - tare) * scale >> 8;
    entries[used++] = weight;
    total += weight;
    overloads += weight > limit;
    if (weight > heaviest)
      heaviest = weight;
  }
}
uint32_t close_log(void) {
  uint32_t digest = total * 31 + heaviest * 7 + overloads + entries[used / 2] + room;
  free(entries);
  entries = 0;
  used = room = 0;
  return digest;
}
