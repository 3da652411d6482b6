/* The flags that `tune` and `train` share: what is measured, and how often. */
#ifndef FUNCSPEC_COMMAND_RACE_FLAGS_H
#define FUNCSPEC_COMMAND_RACE_FLAGS_H

#include "plugin/measure/race.h"

#define FS_RACE_FLAGS                                                                              \
  {"runs", required_argument, NULL, 'r'}, {"measure", required_argument, NULL, 'm'}
#define FS_RACE_HELP                                                                               \
  "  --measure WHAT       time, or for a noisy machine cpu or instructions (time)\n"               \
  "  --runs N             Timed runs of each build (15, or more if they are quick)\n"

/* Takes one of those flags, with its value in `optarg`. */
void fs_take_race_flag(struct fs_race *race, int flag);

#endif
