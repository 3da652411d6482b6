/* The user's workload. One run of it is the start command, each command in turn, the stop command,
 * and the end of every process that these began. A function that runs it returns what went wrong,
 * or null; fs_step_output then has what the failing command printed. */
#ifndef FUNCSPEC_MEASURE_WORKLOAD_H
#define FUNCSPEC_MEASURE_WORKLOAD_H

#include "plugin/measure/step.h"

#include <regex.h>

/* ---- Scores ---- */

/* A figure that the workload prints, such as requests a second or a latency. */

struct fs_score {
  const char *pattern; /* an extended regular expression */
  regex_t regex;
  bool maximize;
};

/* Dies if the pattern is no regular expression. */
struct fs_score *fs_new_score(const char *pattern, bool maximize);

struct fs_reading {
  double value;
  const char *unit;    /* the letters that follow the number, as in 1.2ms; null if there is none */
  const char *problem; /* or null */
};

/* The score is the first number from the pattern's first group on or, if it has none, after the
 * match. Returns whether the line matches and has a number there. */
bool fs_read_score(const struct fs_score *score, const char *line, struct fs_reading *reading);

/* ---- Counting instructions ---- */

/* Counts the instructions of commands and of all that they start: by `perf stat` where the
 * processor lets it, and otherwise by callgrind. A count repeats, on however busy a machine. */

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

/* ---- Outputs ---- */

/* Hashes of what one run of a workload prints and writes, to compare with another run's. */

#define FS_STANDARD_OUTPUT "-"

struct fs_output {
  const char *name; /* a file, a directory or FS_STANDARD_OUTPUT */
  uint64_t digest;
  int64_t bytes;
  bool written;
  const char *unreadable; /* a file that could not be hashed, or null */
};

struct fs_outputs {
  fs_vec(struct fs_output) each;
  json_t *stamps; /* of the files before the run: what an earlier run left is no part of this one */
};

struct fs_outputs fs_begin_outputs(const struct fs_strings *names);
void fs_add_printed(struct fs_outputs *outputs, const char *data, size_t size);
/* Adds the files that the run has written so far. */
void fs_add_written(struct fs_outputs *outputs);
/* Returns a fault that shows without another run to compare with, or null. */
const char *fs_end_outputs(struct fs_outputs *outputs);

/* `standard output`, or the name in quotes. */
const char *fs_output_title(const struct fs_output *output);
/* The first that differs between two runs, or null. */
const struct fs_output *fs_first_difference(const struct fs_outputs *a, const struct fs_outputs *b);

/* ---- Runs ---- */

enum fs_measure { FS_TIME, FS_CPU, FS_INSTRUCTIONS, FS_WEIGHTED, FS_SCORE };

struct fs_workload {
  fs_vec(const char *const *) commands;
  const char *start, *stop;   /* shell commands that are not timed, or null */
  struct fs_strings compared; /* the names of outputs */
  enum fs_measure measure;
  const struct fs_score *score; /* for FS_SCORE */

  /* Learnt from the runs. */
  struct fs_outputs expected;
  bool recorded;            /* those are known */
  const char **score_units; /* by command */
  bool outlives;            /* some process goes on after the command that started it */
  bool lingers;             /* one did not end in time, so it is not waited for again */
  struct fs_counter counter;
};

static inline bool fs_is_counted(const struct fs_workload *workload) {
  return workload->measure == FS_INSTRUCTIONS || workload->measure == FS_WEIGHTED;
}

/* Calls `input_done` each time that a command is over and none of the run's processes is left. */
const char *fs_exercise(struct fs_workload *workload, void (*input_done)(void *context),
                        void *context);

/* Makes the outputs of the files in place the expected ones. They must repeat. */
const char *fs_record_outputs(struct fs_workload *workload);
const char *fs_check_outputs(struct fs_workload *workload);

/* Lower is better: seconds, instructions, a score to minimize, or 1 over a score to maximize. */
const char *fs_measure(struct fs_workload *workload, double *cost);

#endif
