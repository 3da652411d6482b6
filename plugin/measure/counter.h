/* Counts the instructions of commands and of all that they start: by `perf stat` where the
 * processor lets it, and otherwise by callgrind. A count repeats, on however busy a machine. */
#ifndef FUNCSPEC_MEASURE_COUNTER_H
#define FUNCSPEC_MEASURE_COUNTER_H

#include "plugin/support/support.h"

struct fs_counter {
  bool by_perf;
  bool weighted;         /* a division or a square root counts for several instructions */
  const char *directory; /* for the tool's files */
};

/* perf stops counting when its command ends, so it cannot serve where a process `outlives` that.
 * Dies if no tool can count here. */
struct fs_counter fs_open_counter(bool weighted, bool outlives);
const char *const *fs_under_counter(const struct fs_counter *counter, const char *const *command);
/* Of the commands that have ended since the last call. */
double fs_take_count(const struct fs_counter *counter);

#endif
