/* Copies of the files that one build linked. Builds are compared by putting each one's files back
 * where the workload expects them, so that it needs to know nothing of us. */
#ifndef FUNCSPEC_MEASURE_SNAPSHOT_H
#define FUNCSPEC_MEASURE_SNAPSHOT_H

#include "plugin/support/files.h"

struct fs_saved_file {
  const char *place, *copy;
  int64_t code_bytes; /* of its executable sections */
  uint64_t digest;
};

struct fs_snapshot {
  struct fs_saved_file *files;
  size_t count;
};

/* Both copy into the directory `store`, and die if a file is not a linked one. */
struct fs_saved_file fs_save_file(const char *store, const char *path);
struct fs_snapshot fs_take_snapshot(const char *store, const struct fs_strings *paths);

/* False after an error. All get the same, new time, so that no build tool thinks one is stale. */
bool fs_put_in_place(const struct fs_snapshot *snapshot);
bool fs_same_files(const struct fs_snapshot *a, const struct fs_snapshot *b);

/* Replaces `to` by a new file of the same mode. False after an error. */
bool fs_copy_file(const char *from, const char *to);

#endif
