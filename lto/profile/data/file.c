/* Profiles on disk. A writer locks FILE.new, fills it and renames it over FILE. So writers take
 * turns, readers need no lock, and a writer that is killed leaves FILE as it was.
 *
 * This code is also compiled once for every target's run-time, hence stdio and statx: the flags of
 * open and the layout of struct stat differ between processors. */
#include "lto/profile/data/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *fs_profile_join(const char *first, const char *second, const char *third) {
  size_t a = strlen(first), b = strlen(second), c = strlen(third) + 1;
  char *text = malloc(a + b + c);
  if (text)
    mempcpy(mempcpy(mempcpy(text, first, a), second, b), third, c);
  return text;
}

/* Looks at the header first, so that a large foreign file is refused at once. */
static const char *read_bytes(FILE *file, unsigned char **bytes, size_t *size) {
  for (size_t capacity = FS_PROFILE_HEADER_BYTES;; capacity *= 2) {
    unsigned char *grown = realloc(*bytes, capacity);
    if (!grown)
      return FS_PROFILE_NO_MEMORY;
    *bytes = grown;
    *size += fread(grown + *size, 1, capacity - *size, file);
    const char *error = ferror(file) ? strerror(errno) : fs_profile_check_header(grown, *size);
    if (error || *size < capacity)
      return error;
  }
}

const char *fs_profile_read(struct fs_profile *profile, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return strerror(errno);
  unsigned char *bytes = NULL;
  size_t size = 0;
  struct fs_profile found = {0};
  const char *error = read_bytes(file, &bytes, &size);
  fclose(file);
  if (!error)
    error = fs_profile_decode(&found, bytes, size);
  if (!error)
    error = fs_profile_merge(profile, &found);
  fs_profile_free(&found);
  free(bytes);
  return error;
}

static bool describe(const char *path, struct statx *status) {
  return statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, status) == 0;
}

/* Null, with errno set, on failure. */
static FILE *open_locked(const char *path) {
  for (;;) {
    struct statx held, named;
    if (describe(path, &named) && !S_ISREG(named.stx_mode)) {
      errno = EEXIST;
      return NULL;
    }
    FILE *file = fopen(path, "ae");
    if (!file)
      return NULL;
    bool locked = lockf(fileno(file), F_LOCK, 0) == 0 &&
                  statx(fileno(file), "", AT_EMPTY_PATH, STATX_INO, &held) == 0;
    /* While we waited, the writer before us may have renamed this very file. */
    if (locked && describe(path, &named) && named.stx_ino == held.stx_ino)
      return file;
    int cause = errno;
    fclose(file);
    errno = cause;
    if (!locked && cause != EINTR)
      return NULL;
  }
}

static const char *take_earlier(struct fs_profile *profile, const char *path,
                                enum fs_write_mode mode) {
  struct statx status;
  if (!describe(path, &status) || !status.stx_size) /* as mktemp leaves it */
    return NULL;
  struct fs_profile replaced = {0};
  const char *error = fs_profile_read(mode == FS_PROFILE_ADD ? profile : &replaced, path);
  fs_profile_free(&replaced);
  return error;
}

static const char *fill(FILE *file, const struct fs_profile *profile) {
  unsigned char *bytes;
  size_t size;
  const char *error = fs_profile_encode(profile, &bytes, &size);
  if (!error && (ftruncate(fileno(file), 0) || fwrite(bytes, 1, size, file) < size || fflush(file)))
    error = strerror(errno);
  free(bytes);
  return error;
}

static const char *write_through(const char *draft, struct fs_profile *profile, const char *path,
                                 enum fs_write_mode mode) {
  struct statx status;
  if (describe(path, &status) && !S_ISREG(status.stx_mode))
    return "not a regular file";
  FILE *file = open_locked(draft);
  if (!file)
    return strerror(errno);
  const char *error = take_earlier(profile, path, mode);
  if (!error)
    error = fill(file, profile);
  if (!error && rename(draft, path))
    error = strerror(errno);
  if (error)
    remove(draft);
  fclose(file);
  return error;
}

const char *fs_profile_write(struct fs_profile *profile, const char *path,
                             enum fs_write_mode mode) {
  char *target = realpath(path, NULL); /* a symbolic link stays one */
  if (target)
    path = target;
  char *draft = fs_profile_join(path, ".new", "");
  const char *error = draft ? write_through(draft, profile, path, mode) : FS_PROFILE_NO_MEMORY;
  free(draft);
  free(target);
  return error;
}
