/* Copies of the files that one build linked. Builds are compared by putting each one's files back
 * where the workload expects them, so that it needs to know nothing of us. */
#ifndef FUNCSPEC_MEASURE_SNAPSHOT_H
#define FUNCSPEC_MEASURE_SNAPSHOT_H

#include "plugin/support/owned.h"

struct fs_saved_file {
  const char *place, *copy;
  int64_t code_bytes; /* of its executable sections */
  uint64_t digest;
  const char *stamp;
  struct timespec modified;
};

typedef fs_vec(struct fs_saved_file) fs_snapshot;

/* Copies into the scratch directory `store`. Dies if a file is not a linked one. */
fs_snapshot fs_take_snapshot(const char *store, const char *const *paths);
bool fs_same_files(const fs_snapshot *a, const fs_snapshot *b);

/* `built` is as in owned.h. For a run, all the files get the present time, so that a workload such
 * as `make check` links none again. Dies after an error. */
void fs_put_in_place(const fs_snapshot *snapshot, const json_t *built);
/* Restores the files for good, each with its old time, so that a build tool sees any later edit.
 * False after an error. */
bool fs_put_back(const fs_snapshot *snapshot, const json_t *built);

/* Tells which files get written, and which get opened, as they are when a process runs them. */
struct fs_watched {
  const char *path, *stamp;
  int id;
  bool opened, changed; /* known once the watch has ended */
};
typedef fs_vec(struct fs_watched) fs_watch;
fs_watch fs_begin_watch(const char *const *paths);
/* Returns whether any was opened. */
bool fs_end_watch(fs_watch watch);

#endif
