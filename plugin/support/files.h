/* Looking at files and directories. What changes them is in owned.h. */
#ifndef FUNCSPEC_SUPPORT_FILES_H
#define FUNCSPEC_SUPPORT_FILES_H

#include "plugin/support/support.h"

#include <sys/stat.h>

/* The entries of a directory, sorted, as paths. */
struct fs_strings fs_list_directory(const char *directory);
/* Visits `root` if it is a regular file, or else each one below it, in order of name. It follows no
 * link below the root, and enters neither .git nor another file system. */
void fs_each_file(const char *root,
                  void (*visit)(void *context, const char *path, const struct stat *status),
                  void *context);

/* A hash of a file's contents, or 0 if it cannot be read. */
uint64_t fs_file_digest(const char *path);
/* A text that changes whenever the file is written or replaced; "" unless it is a regular file. */
const char *fs_file_stamp(const char *path);
/* Whether `mark` stands near the start of the file. */
bool fs_file_has_mark(const char *path, const char *mark);
int64_t fs_nanoseconds(struct timespec time);

/* The path with no symbolic link and no `..` in it. Null if there is no such file. */
char *fs_real_path(const char *path);
/* An absolute path as seen from the current directory. A relative one comes back as it is. */
const char *fs_relative(const char *path);
char *fs_parent_directory(const char *path);

/* A path may hold any bytes, and JSON only UTF-8. These turn one into the other and back. */
char *fs_escape_path(const char *path);
char *fs_unescape_path(const char *escaped);

#endif
