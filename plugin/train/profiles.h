/* The instrumented builds of a training, and the profiles that the workload leaves on them. */
#ifndef FUNCSPEC_TRAIN_PROFILES_H
#define FUNCSPEC_TRAIN_PROFILES_H

#include "plugin/train/training.h"

/* The first build. It has our probes, and so tells which files the build links and which of them
 * the workload runs. With `records_outputs` it also stands for the plain build. Dies if it fails.
 */
void fs_survey_tree(struct fs_training *training, enum fs_objects objects, bool records_outputs);

/* Records those that such objects need, unless they are there. Returns what went wrong, or null. */
const char *fs_record_profiles(struct fs_training *training, enum fs_objects objects);

/* A copy of a profile with its counts and none of the workload's values. */
const char *fs_without_values(const char *path);

#endif
