/* Profiles on disk, for the plugin and the commands. Running programs add to them in claim.c. */
#include "lto/profile/data/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
  size_t body_end = error ? 0 : fs_profile_settled_bytes(bytes, size);
  if (!error)
    error = fs_profile_decode(&found, bytes, body_end);
  if (!error)
    error = fs_read_recordings(&found, bytes, size, body_end);
  if (!error)
    error = fs_profile_merge(profile, &found);
  fs_profile_free(&found);
  free(bytes);
  return error;
}

/* Each thread that counts in a file holds a lock on its recording. */
static bool is_in_use(const char *path) {
  struct flock lock = {.l_type = F_RDLCK};
  int file = open(path, O_RDONLY | O_CLOEXEC);
  bool locked = file >= 0 && !fcntl(file, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
  if (file >= 0)
    close(file);
  return locked;
}

static const char *why_irreplaceable(const char *path, const struct stat *status) {
  if (!S_ISREG(status->st_mode))
    return "not a regular file";
  if (is_in_use(path))
    return "a running program is still adding to it";
  struct fs_profile replaced = {0};
  const char *error = status->st_size ? fs_profile_read(&replaced, path) : NULL;
  fs_profile_free(&replaced);
  return error;
}

static const char *fill(int descriptor, const struct fs_profile *profile) {
  unsigned char *bytes;
  size_t size, done = 0;
  const char *error = fs_profile_encode(profile, &bytes, &size);
  for (ssize_t step; !error && done < size; done += (size_t)step)
    if ((step = write(descriptor, bytes + done, size - done)) < 0)
      error = strerror(errno);
  free(bytes);
  return error;
}

/* The draft is private until it is whole. */
static const char *replace(const struct fs_profile *profile, const char *path, mode_t mode) {
  char *draft;
  if (asprintf(&draft, "%s.XXXXXX", path) < 0)
    return FS_PROFILE_NO_MEMORY;
  int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0) {
    free(draft);
    return strerror(errno);
  }
  const char *error = fill(file, profile);
  if (!error && (fchmod(file, mode) || fsync(file) || rename(draft, path)))
    error = strerror(errno);
  if (error)
    unlink(draft);
  close(file);
  free(draft);
  return error;
}

const char *fs_profile_write(const struct fs_profile *profile, const char *path, unsigned mode) {
  struct stat status;
  if (stat(path, &status)) {
    mode_t mask = umask(0);
    umask(mask);
    return replace(profile, path, mode & ~mask);
  }
  const char *error = why_irreplaceable(path, &status);
  if (error)
    return error;
  char *target = realpath(path, NULL); /* a symbolic link stays one */
  error = target ? replace(profile, target, status.st_mode & ACCESSPERMS) : strerror(errno);
  free(target);
  return error;
}
