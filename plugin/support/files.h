/* Paths, files and directories. What may change the user's files is in owned.h. */
#ifndef FUNCSPEC_SUPPORT_FILES_H
#define FUNCSPEC_SUPPORT_FILES_H

#include "plugin/support/support.h"

#include <sys/stat.h>

/* The entries of a directory, sorted, as paths. Null if it has none. */
const char *const *fs_list_directory(const char *directory);

/* Visits `root` if it is a regular file, or else each one below it, in order of name. It follows no
 * link below the root, and enters neither .git nor another file system. */
struct fs_walk {
  const char *root;
  const char *path; /* valid until the next file */
  const struct stat *status;
  void *state;
};
bool fs_next_file(struct fs_walk *walk);
#define fs_each_file(file, from)                                                                   \
  for (struct fs_walk(file) = {.root = (from)}; fs_next_file(&(file));)

bool fs_is_directory(const char *path);
/* Null, with errno set, on failure. The text ends in a zero byte. */
char *fs_read_file(const char *path);
/* For scratch files. owned.h has the ways to write where the user has files. */
void fs_write_file(const char *path, const char *text);
/* A new file with no name, so that no exit leaves it behind. Children can open the path. */
const char *fs_scratch_file(void);

/* A hash of a file's contents, or 0 if it cannot be read. */
uint64_t fs_file_digest(const char *path);
/* A text that changes whenever the file is written or replaced; "" unless it is a regular file. */
const char *fs_file_stamp(const char *path);
/* Whether `mark` stands near the start of the file. */
bool fs_file_has_mark(const char *path, const char *mark);
int64_t fs_nanoseconds(struct timespec time);

const char *fs_base_name(const char *path);
char *fs_absolute(const char *path);
/* The path with no symbolic link and no `..` in it. Null if there is no such file. */
char *fs_real_path(const char *path);
/* An absolute path as seen from the current directory. A relative one comes back as it is. */
const char *fs_relative(const char *path);
char *fs_parent_directory(const char *path);

/* A path may hold any bytes, and JSON only UTF-8. These turn one into the other and back. */
char *fs_escape_path(const char *path);
char *fs_unescape_path(const char *escaped);

#endif
