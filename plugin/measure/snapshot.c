#include "plugin/measure/snapshot.h"

#include "plugin/bridge/bridge.h"

#include <errno.h>
#include <string.h>
#include <sys/inotify.h>
#include <time.h>
#include <unistd.h>

static void measure_code(void *context, const struct fs_object *object) {
  struct fs_saved_file *file = context;
  if (object->error || (object->bitcode && !object->fat))
    fs_die("'%s' is not a linked file (%s)", file->place,
           object->error ? object->error : "bitcode");
  file->code_bytes += object->code_bytes;
}

fs_snapshot fs_take_snapshot(const char *store, const char *const *paths) {
  static unsigned saved;
  fs_snapshot snapshot = {0};
  fs_each_string (path, paths) {
    struct stat status;
    if (stat(path, &status))
      fs_die("cannot read '%s': %s", path, strerror(errno));
    struct fs_saved_file file = {path,
                                 fs_sprintf("%s/copy-%u", store, saved++),
                                 0,
                                 fs_file_digest(path),
                                 fs_file_stamp(path),
                                 status.st_mtim};
    fs_copy_to_scratch(path, file.copy);
    fs_each_object(path, measure_code, &file);
    fs_add(snapshot, file);
  }
  return snapshot;
}

bool fs_same_files(const fs_snapshot *a, const fs_snapshot *b) {
  bool same = a->count == b->count;
  for (size_t i = 0; same && i < a->count; i++)
    same = a->at[i].digest == b->at[i].digest;
  return same;
}

void fs_put_in_place(const fs_snapshot *snapshot, const json_t *built) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  fs_each (file, *snapshot)
    if (!fs_replace_built(built, file->copy, file->place, now))
      exit(EXIT_FAILURE);
}

bool fs_put_back(const fs_snapshot *snapshot, const json_t *built) {
  bool ok = true;
  fs_each (file, *snapshot) {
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

/* One inotify descriptor serves all watches, since the kernel takes milliseconds to close one. */
static int notifier(void) {
  static int file = -1;
  if (file < 0 && (file = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
    fs_die("cannot watch which files the workload runs: inotify: %s", strerror(errno));
  return file;
}

fs_watch fs_begin_watch(const char *const *paths) {
  fs_watch watch = {0};
  fs_each_string (path, paths) {
    int id = inotify_add_watch(notifier(), path, IN_OPEN | IN_ONESHOT);
    if (id < 0 && errno != ENOENT)
      fs_die("cannot watch '%s': inotify: %s", path, strerror(errno));
    fs_add(watch, {path, fs_file_stamp(path), .id = id});
  }
  return watch;
}

bool fs_end_watch(fs_watch watch) {
  fs_each (file, watch) {
    inotify_rm_watch(notifier(), file->id);
    file->changed = !fs_equal(fs_file_stamp(file->path), file->stamp);
  }
  bool any = false;
  /* An event of a watched file has no name after it. Hard links share an id. */
  for (struct inotify_event event; read(notifier(), &event, sizeof event) == sizeof event;)
    fs_each (file, watch)
      if (event.mask & IN_OPEN && event.wd == file->id)
        any = file->opened = true;
  return any;
}
