/* The directory that use=DIR builds from. Each candidate is built from one as well, so the build
 * that was measured and the build that is kept come about in the same way. */
#ifndef FUNCSPEC_TRAIN_DIRECTORY_H
#define FUNCSPEC_TRAIN_DIRECTORY_H

#include "plugin/support/owned.h"

#include <jansson.h>

#define FS_TRAINED_REPORTS "reports"

/* All that it takes to repeat a build. */
struct fs_recipe {
  struct fs_strings options;
  const char *profile, *clang_profile; /* files, or null */
};

/* Makes the directory if need be. Dies if it holds anything but an earlier training. */
void fs_claim_directory(const char *directory);
void fs_write_recipe(const char *directory, const struct fs_recipe *recipe);
/* What people read: the closing table, and reports by the name of their link. */
void fs_write_findings(const char *directory, const char *summary, json_t *reports);

/* Removes the files of a flat directory. */
void fs_empty_directory(const char *directory);

#endif
