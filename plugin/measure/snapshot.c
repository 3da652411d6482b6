#include "plugin/measure/snapshot.h"

#include "plugin/bridge/llvm_bridge.h"
#include "plugin/support/owned.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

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

static struct fs_saved_file save_file(const char *store, const char *path) {
  static unsigned saved;
  struct stat status;
  if (stat(path, &status))
    fs_die("cannot read '%s': %s", path, strerror(errno));
  struct fs_saved_file file = {path, fs_sprintf("%s/copy-%u", store, saved++),
                               .digest = fs_file_digest(path), .modified = status.st_mtim};
  char *error = fs_each_member(path, measure_code, &file);
  if (error)
    fs_die("cannot read '%s': %s", path, (char *)fs_keep(error));
  fs_copy_to_scratch(path, file.copy);
  return file;
}

struct fs_snapshot fs_take_snapshot(const char *store, const struct fs_strings *paths) {
  struct fs_snapshot snapshot = {fs_allocate(paths->count, sizeof *snapshot.files), paths->count};
  for (size_t i = 0; i < paths->count; i++)
    snapshot.files[i] = save_file(store, paths->items[i]);
  return snapshot;
}

bool fs_same_files(const struct fs_snapshot *a, const struct fs_snapshot *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++)
    same = a->files[i].digest == b->files[i].digest;
  return same;
}

void fs_put_in_place(const struct fs_snapshot *snapshot, const json_t *built) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  for (size_t i = 0; i < snapshot->count; i++)
    if (!fs_replace_built(built, snapshot->files[i].copy, snapshot->files[i].place, now))
      exit(EXIT_FAILURE);
}

bool fs_put_back(const struct fs_snapshot *snapshot, const json_t *built) {
  bool ok = true;
  for (size_t i = 0; i < snapshot->count; i++) {
    const struct fs_saved_file *file = &snapshot->files[i];
    struct stat now;
    bool untouched = !stat(file->place, &now) &&
                     fs_nanoseconds(now.st_mtim) == fs_nanoseconds(file->modified) &&
                     fs_file_digest(file->place) == file->digest;
    /* A clean may have removed its directory. */
    if (!untouched && fs_is_directory(fs_parent_directory(file->place)))
      ok &= fs_replace_built(built, file->copy, file->place, file->modified);
  }
  return ok;
}

/* ---- Watching ---- */

/* One serves all watches, since the kernel takes milliseconds to close it. */
static int notifier(void) {
  static int file = -1;
  if (file < 0 && (file = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
    fs_die("cannot watch which files the workload runs: inotify: %s", strerror(errno));
  return file;
}

struct fs_watch fs_begin_watch(const struct fs_strings *paths) {
  struct fs_watch watch = {*paths, fs_allocate(paths->count, sizeof *watch.ids)};
  for (size_t i = 0; i < paths->count; i++) {
    watch.ids[i] = inotify_add_watch(notifier(), paths->items[i], IN_OPEN | IN_ONESHOT);
    if (watch.ids[i] < 0 && errno != ENOENT)
      fs_die("cannot watch '%s': inotify: %s", paths->items[i], strerror(errno));
  }
  return watch;
}

struct fs_strings fs_end_watch(struct fs_watch watch) {
  for (size_t i = 0; i < watch.paths.count; i++)
    inotify_rm_watch(notifier(), watch.ids[i]);
  struct fs_strings opened = {0};
  /* An event of a watched file has no name after it. Hard links share an id. */
  for (struct inotify_event event; read(notifier(), &event, sizeof event) == sizeof event;)
    for (size_t i = 0; i < watch.paths.count; i++)
      if (event.mask & IN_OPEN && event.wd == watch.ids[i])
        fs_append(&opened, watch.paths.items[i]);
  return opened;
}
