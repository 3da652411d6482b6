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

/* Set `outlives` if a process goes on after its command, which perf would then stop counting. Dies
 * if no tool can count here. */
struct fs_counter fs_open_counter(bool weighted, bool outlives);
const char *const *fs_under_counter(const struct fs_counter *counter, const char *const *command);
/* The instructions of the commands that have ended since the last call. */
double fs_take_count(const struct fs_counter *counter);

#endif
