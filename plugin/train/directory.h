/* The directory that use=DIR builds from. Each candidate is built from one as well, so the build
 * that was measured and the build that is kept come about in the same way. These functions write
 * only to scratch directories; fs_publish_training copies one to where the user wants it. */
#ifndef FUNCSPEC_TRAIN_DIRECTORY_H
#define FUNCSPEC_TRAIN_DIRECTORY_H

#include "plugin/support/owned.h"

#define FS_TRAINED_REPORTS "reports"

/* All that it takes to repeat a build. */
struct fs_recipe {
  const char *lines;                   /* of the `options` file, each with its line end */
  const char *found;                   /* more of them, which the workload has decided */
  const char *profile, *clang_profile; /* files, or null */
};

/* The lines with one more option. Null stands for no lines. */
const char *fs_with_option(const char *lines, const char *option);

void fs_write_recipe(const char *directory, const struct fs_recipe *recipe);
/* The `lines` of an earlier result, with what the user has added. Dies if there is none. */
const char *fs_read_recipe_lines(const char *directory);

/* Writes reports, given by their links, into `folder`. Their paths become relative. */
void fs_write_reports(const char *folder, json_t *reports);

/* Dies if the directory holds anything but an earlier training. */
void fs_check_training_directory(const char *directory);
void fs_publish_training(const char *staged, const char *directory);

#endif
