#include "plugin/measure/meter.h"

#include "plugin/measure/step.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const char *const *under_tool(const struct fs_meter *meter, const char *const *command) {
  struct fs_strings whole = {0};
  if (meter->tool == FS_PERF)
    fs_append_all(&whole, FS_LIST("perf", "stat", "-x;", "-e", "instructions:u", "-o",
                                  fs_sprintf("%s/perf", meter->directory), "--"));
  else
    fs_append_all(&whole, FS_LIST("valgrind", "--tool=cachegrind", "--cache-sim=no", "--quiet",
                                  "--trace-children=yes",
                                  fs_sprintf("--cachegrind-out-file=%s/%%p", meter->directory)));
  fs_append_all(&whole, command);
  return whole.items;
}

/* perf writes a line for each kind of core, and cachegrind a file for each process. */
static double collect_instructions(const struct fs_meter *meter) {
  double instructions = 0;
  struct fs_strings files = fs_list_directory(meter->directory);
  char *line = NULL;
  size_t capacity = 0;
  for (size_t i = 0; i < files.count; i++) {
    FILE *in = fopen(files.items[i], "re");
    while (in && getline(&line, &capacity, in) >= 0) {
      const char *count = meter->tool == FS_PERF ? line : fs_after(line, "summary:");
      instructions += count ? (double)strtoull(count, NULL, 10) : 0;
    }
    if (in)
      fclose(in);
    unlink(files.items[i]);
  }
  free(line);
  return instructions;
}

struct fs_meter fs_instruction_meter(void) {
  struct fs_meter meter = {FS_PERF, fs_scratch_directory()};
  if (fs_find_program("perf"))
    fs_try_step(under_tool(&meter, FS_LIST("true")));
  if (collect_instructions(&meter) > 0)
    return meter;
  if (!fs_find_program("valgrind"))
    fs_die("counting instructions needs valgrind, or perf and a processor that lets it count");
  meter.tool = FS_CACHEGRIND;
  return meter;
}

bool fs_is_clock(const struct fs_meter *meter) {
  return meter->tool == FS_CLOCK || meter->tool == FS_CPU_CLOCK;
}

static double read_clock(const struct fs_meter *meter) {
  struct timespec now;
  struct rusage used;
  clock_gettime(CLOCK_MONOTONIC, &now);
  getrusage(RUSAGE_CHILDREN, &used);
  return meter->tool == FS_CLOCK
             ? (double)now.tv_sec + (double)now.tv_nsec / 1e9
             : (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                   (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static double measure_command(const struct fs_meter *meter, const char *const *command,
                              const char *what) {
  if (!fs_is_clock(meter)) {
    fs_run_step(under_tool(meter, command), what);
    double instructions = collect_instructions(meter);
    if (instructions <= 0)
      fs_die("%s was not counted", what);
    return instructions;
  }
  double start = read_clock(meter);
  fs_run_step(command, what);
  return read_clock(meter) - start;
}

double fs_measure(const struct fs_meter *meter, const struct fs_workload *workload,
                  const char *what) {
  double cost = 0;
  for (size_t i = 0; i < workload->count; i++)
    cost += measure_command(meter, workload->commands[i], what);
  return cost;
}
