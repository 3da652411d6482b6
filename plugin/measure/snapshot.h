/* Copies of the files that one build linked. Builds are compared by putting each one's files back
 * where the workload expects them, so that it needs to know nothing of us. */
#ifndef FUNCSPEC_MEASURE_SNAPSHOT_H
#define FUNCSPEC_MEASURE_SNAPSHOT_H

#include "plugin/support/files.h"

#include <jansson.h>

struct fs_saved_file {
  const char *place, *copy;
  int64_t code_bytes; /* of its executable sections */
  uint64_t digest;
  struct timespec modified;
};

struct fs_snapshot {
  struct fs_saved_file *files;
  size_t count;
};

/* Copies into the scratch directory `store`. Dies if a file is not a linked one. */
struct fs_snapshot fs_take_snapshot(const char *store, const struct fs_strings *paths);
bool fs_same_files(const struct fs_snapshot *a, const struct fs_snapshot *b);

/* `built` is as in owned.h. For a run, all the files get the present time, so that a workload such
 * as `make check` links none again. Dies after an error. */
void fs_put_in_place(const struct fs_snapshot *snapshot, const json_t *built);
/* Restores the files for good, each with its old time, so that a build tool sees any later edit.
 * False after an error. */
bool fs_put_back(const struct fs_snapshot *snapshot, const json_t *built);

/* Tells which files get opened, as they are when a process runs or loads them. */
struct fs_watch {
  struct fs_strings paths;
  int *ids;
};
struct fs_watch fs_begin_watch(const struct fs_strings *paths);
struct fs_strings fs_end_watch(struct fs_watch watch);

#endif
