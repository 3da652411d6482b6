/* Builds of one program, measured against each other on one workload. The first is the base. Each
 * round runs every build once, so that a drift of the machine falls on all alike. */
#ifndef FUNCSPEC_MEASURE_RACE_H
#define FUNCSPEC_MEASURE_RACE_H

#include "plugin/measure/meter.h"
#include "plugin/measure/snapshot.h"
#include "plugin/measure/verdict.h"

struct fs_entrant {
  const char *name;
  const char *what; /* begins the message if its workload fails */
  struct fs_snapshot files;
  int64_t code_bytes, clones;
  const char *fault; /* why it is not measured, or null */
  bool guest;        /* it is there for comparison, and is never chosen */

  const struct fs_entrant *twin; /* an earlier one with the same files, measured for both */
  double *costs;                 /* by round */
};

struct fs_race {
  struct fs_meter meter;
  struct fs_workload workload;
  size_t rounds; /* 0 lets the race decide by how long a round takes */
  struct fs_entrant **entrants;
  size_t count;
  size_t measured; /* of them */
};

struct fs_entrant *fs_race_enter(struct fs_race *race, struct fs_entrant entrant);
/* Measures nothing unless two entrants differ. It leaves any one's files in place. */
void fs_race_run(struct fs_race *race);

/* Against the base. The entrant must have been measured. */
struct fs_gain fs_race_gain(const struct fs_race *race, const struct fs_entrant *entrant);
/* By fs_recommend and fs_choose. */
const struct fs_entrant *fs_race_recommend(const struct fs_race *race);
const struct fs_entrant *fs_race_choose(const struct fs_race *race);

/* `time` or `instructions`. */
const char *fs_race_unit(const struct fs_race *race);
/* ` (1.0% to 2.0%)`, or "" for a count. */
const char *fs_race_interval(const struct fs_race *race, struct fs_gain gain);
void fs_race_print(FILE *out, const struct fs_race *race, const char *heading);

#endif
