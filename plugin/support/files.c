#include "plugin/support/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const *fs_list_directory(const char *directory) {
  struct fs_strings paths = {0};
  struct dirent **entries = NULL;
  int count = scandir(directory, &entries, NULL, alphasort);
  for (int i = 0; i < count; i++) {
    if (!fs_equal(entries[i]->d_name, ".") && !fs_equal(entries[i]->d_name, ".."))
      fs_append(&paths, fs_sprintf("%s/%s", directory, entries[i]->d_name));
    free(entries[i]);
  }
  free((void *)entries);
  return paths.items;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool fs_next_file(struct fs_walk *walk) {
  if (!walk->state)
    walk->state = fts_open((char *[]){fs_sprintf("%s", walk->root), NULL},
                           FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_XDEV, by_name);
  if (!walk->state)
    return false;
  for (FTSENT *entry; (entry = fts_read(walk->state));) {
    if (entry->fts_info == FTS_D && fs_equal(entry->fts_name, ".git"))
      fts_set(walk->state, entry, FTS_SKIP);
    walk->path = entry->fts_path;
    walk->status = entry->fts_statp;
    if (entry->fts_info == FTS_F)
      return true;
  }
  fts_close(walk->state);
  return false;
}

const char *fs_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *fs_absolute(const char *path) {
  if (*path == '/')
    return fs_sprintf("%s", path);
  char *directory = getcwd(NULL, 0);
  if (!directory)
    fs_die("cannot find the current directory: %s", strerror(errno));
  fs_keep(directory);
  return fs_sprintf("%s/%s", directory, fs_after(path, "./") ? path + 2 : path);
}

bool fs_is_directory(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

char *fs_read_file(const char *path) {
  FILE *in = fopen(path, "re");
  if (!in)
    return NULL;
  char *text = NULL;
  size_t capacity = 0;
  ssize_t length = getdelim(&text, &capacity, 0, in);
  int error = ferror(in) ? errno : 0;
  fclose(in);
  if (length >= 0)
    return fs_keep(text);
  free(text);
  char *empty = error ? NULL : fs_allocate(1, 1);
  errno = error;
  return empty;
}

void fs_write_file(const char *path, const char *text) {
  FILE *out = fopen(path, "we");
  if (!out || fputs(text, out) < 0 || fclose(out))
    fs_die("cannot write '%s': %s", path, strerror(errno));
}

const char *fs_scratch_file(void) {
  int file = memfd_create("funcspec", 0);
  if (file < 0)
    fs_die("cannot make a scratch file: %s", strerror(errno));
  return fs_sprintf("/proc/self/fd/%d", file);
}

uint64_t fs_file_digest(const char *path) {
  FILE *in = fopen(path, "re");
  if (!in)
    return 0;
  char block[BUFSIZ];
  uint64_t digest = FS_EMPTY_DIGEST;
  while (!feof(in) && !ferror(in))
    digest = fs_digest(digest, block, fread(block, 1, sizeof block, in));
  digest = ferror(in) ? 0 : digest;
  fclose(in);
  return digest;
}

int64_t fs_nanoseconds(struct timespec time) {
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

const char *fs_file_stamp(const char *path) {
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode))
    return "";
  return fs_sprintf("%ju %jd %" PRId64, (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                    fs_nanoseconds(status.st_ctim));
}

bool fs_file_has_mark(const char *path, const char *mark) {
  char start[256];
  FILE *in = fopen(path, "re");
  if (!in)
    return false;
  size_t size = fread(start, 1, sizeof start, in);
  fclose(in);
  return memmem(start, size, mark, strlen(mark));
}

char *fs_real_path(const char *path) {
  char *real = realpath(path, NULL);
  return real ? fs_keep(real) : NULL;
}

const char *fs_relative(const char *path) {
  if (*path != '/')
    return path;
  const char *directory = fs_real_path(fs_parent_directory(path)), *up = "", *rest;
  if (directory)
    path = fs_sprintf("%s/%s", fs_equal(directory, "/") ? "" : directory, fs_base_name(path));
  char *here = fs_absolute("");
  while (!(rest = fs_after(path, here)) && strlen(here) > 1) {
    here[strlen(here) - 1] = 0;
    strrchr(here, '/')[1] = 0;
    up = fs_sprintf("../%s", up);
  }
  return fs_sprintf("%s%s", up, rest ? rest : path);
}

char *fs_parent_directory(const char *path) {
  return dirname(fs_sprintf("%s", path));
}

char *fs_escape_path(const char *path) {
  char *escaped = fs_allocate(strlen(path) + 1, strlen("%FF")), *to = escaped;
  for (const unsigned char *from = (const unsigned char *)path; *from; from++) {
    if (isascii(*from) && *from != '%')
      *to++ = (char)*from;
    else
      to += sprintf(to, "%%%02X", *from);
  }
  return escaped;
}

char *fs_unescape_path(const char *escaped) {
  char *path = fs_allocate(strlen(escaped) + 1, 1);
  for (char *to = path; *escaped; to++) {
    bool coded = *escaped == '%' && escaped[1] && escaped[2];
    *to = coded ? (char)strtol((char[]){escaped[1], escaped[2], 0}, NULL, 16) : *escaped;
    escaped += coded ? strlen("%FF") : 1;
  }
  return path;
}
