#include "plugin/measure/snapshot.h"

#include "plugin/bridge/llvm_bridge.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool fs_copy_file(const char *from, const char *to) {
  struct stat status;
  int in = open(from, O_RDONLY | O_CLOEXEC), out = -1;
  if (in >= 0 && !fstat(in, &status) && (!unlink(to) || errno == ENOENT))
    out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & ACCESSPERMS);
  ssize_t sent = out < 0 ? -1 : 1;
  while (sent > 0)
    sent = sendfile(out, in, NULL, INT_MAX);
  if (sent < 0)
    fs_error("cannot copy '%s' to '%s': %s", from, to, strerror(errno));
  if (in >= 0)
    close(in);
  if (out >= 0)
    close(out);
  return sent == 0;
}

static void add_section(void *context, const char *name, uint64_t size_bytes, bool executable) {
  (void)name;
  ((struct fs_saved_file *)context)->code_bytes += executable ? (int64_t)size_bytes : 0;
}

static void measure_code(void *context, const char *member, struct fs_bytes bytes) {
  struct fs_saved_file *file = context;
  (void)member;
  char *error =
      fs_read_native(bytes, &(struct fs_native_visitor){.section = add_section, .context = file});
  if (error)
    fs_die("'%s' is not a linked file (%s)", file->place, (char *)fs_keep(error));
}

struct fs_saved_file fs_save_file(const char *store, const char *path) {
  static unsigned saved;
  struct fs_saved_file file = {path, fs_sprintf("%s/copy-%u", store, saved++),
                               .digest = fs_file_digest(path)};
  char *error = fs_each_member(path, measure_code, &file);
  if (error)
    fs_die("cannot read '%s': %s", path, (char *)fs_keep(error));
  if (!fs_copy_file(path, file.copy))
    exit(EXIT_FAILURE);
  return file;
}

struct fs_snapshot fs_take_snapshot(const char *store, const struct fs_strings *paths) {
  struct fs_snapshot snapshot = {fs_allocate(paths->count, sizeof *snapshot.files), paths->count};
  for (size_t i = 0; i < paths->count; i++)
    snapshot.files[i] = fs_save_file(store, paths->items[i]);
  return snapshot;
}

bool fs_put_in_place(const struct fs_snapshot *snapshot) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now); /* the clock that files are stamped by */
  bool ok = true;
  for (size_t i = 0; i < snapshot->count; i++) {
    ok &= fs_copy_file(snapshot->files[i].copy, snapshot->files[i].place);
    utimensat(AT_FDCWD, snapshot->files[i].place, (struct timespec[]){now, now}, 0);
  }
  return ok;
}

bool fs_same_files(const struct fs_snapshot *a, const struct fs_snapshot *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++)
    same = a->files[i].digest == b->files[i].digest;
  return same;
}
