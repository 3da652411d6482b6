/* The heuristic numbers of measuring. */
#ifndef FUNCSPEC_MEASURE_TUNING_H
#define FUNCSPEC_MEASURE_TUNING_H

/* The chance that any interval of one column of the table misses the truth. */
#define FS_FALSE_ALARM_RATE 0.05
/* The share of the time that code layout alone can gain or lose, until the next edit. */
#define FS_LAYOUT_NOISE 0.01
/* Rounds of timing. With fewer, the interval of six builds spans nearly all of their runs. */
#define FS_USUAL_ROUNDS 15
/* Quick workloads are noisy and cheap, so they get more rounds: up to these, or these seconds. */
#define FS_MOST_FREE_ROUNDS 60
#define FS_FREE_SECONDS 30
/* After each this many rounds, the builds that can no longer win are retired. */
#define FS_ROUNDS_PER_LOOK 5
/* A clone is timed on and off for at least this many rounds, since fewer give no clear result. The
 * rounds double while the result is unclear, so it is usually tested at most FS_CLONE_LOOKS
 * times. */
#define FS_LEAST_CLONE_ROUNDS 8
#define FS_CLONE_LOOKS 4
/* All clones together get these runs for each round that the builds got, or this many counts. */
#define FS_CLONE_RUNS_PER_ROUND 10
#define FS_MOST_CLONE_COUNTS 24
/* A share by which two counts of the same work may differ. */
#define FS_COUNT_NOISE 1e-4
/* The ordinary instructions that a processor runs in the time of a division or a square root. */
#define FS_DIVISION_WEIGHT 25
/* How long a workload's processes may go on after its last command. */
#define FS_SHUTDOWN_SECONDS 10
/* After this long, a start command has probably kept its server in the foreground. */
#define FS_STARTUP_SECONDS 30

#endif
