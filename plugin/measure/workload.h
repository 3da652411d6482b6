/* The user's workload. One run of it is the start command, each command in turn, the stop command,
 * and the end of every process that these began. A function that runs it returns what went wrong,
 * or null; fs_step_output then has what the failing command printed. */
#ifndef FUNCSPEC_MEASURE_WORKLOAD_H
#define FUNCSPEC_MEASURE_WORKLOAD_H

#include "plugin/measure/counter.h"
#include "plugin/measure/outputs.h"
#include "plugin/measure/score.h"

enum fs_measure { FS_TIME, FS_CPU, FS_INSTRUCTIONS, FS_WEIGHTED, FS_SCORE };

struct fs_workload {
  const char *const **commands;
  size_t count;
  const char *start, *stop;   /* shell commands that are not timed, or null */
  struct fs_strings compared; /* the names of outputs */
  enum fs_measure measure;
  const struct fs_score *score; /* for FS_SCORE */

  /* Learnt from the runs. */
  struct fs_outputs expected;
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
