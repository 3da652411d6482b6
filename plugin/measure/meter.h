/* What a workload costs: its wall time or, for noisy machines, its CPU time or the instructions
 * that it runs. Those are counted by `perf stat` where the processor lets it, and otherwise by
 * cachegrind. */
#ifndef FUNCSPEC_MEASURE_METER_H
#define FUNCSPEC_MEASURE_METER_H

#include "plugin/support/files.h"

/* Commands that run one after the other. */
struct fs_workload {
  const char *const **commands;
  size_t count;
};

struct fs_meter {
  enum { FS_CLOCK, FS_CPU_CLOCK, FS_PERF, FS_CACHEGRIND } tool;
  const char *directory; /* for the tool's files */
};

bool fs_is_clock(const struct fs_meter *meter);
/* Dies if no tool can count instructions here. */
struct fs_meter fs_instruction_meter(void);

/* Seconds or instructions. Dies if a command fails, with a message that `what` begins. */
double fs_measure(const struct fs_meter *meter, const struct fs_workload *workload,
                  const char *what);

#endif
