#include "plugin/support/owned.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define FILE_LIST ".funcspec-files"

/* ---- Scratch directories ---- */

static struct fs_strings scratch_directories;

static bool is_scratch(const char *path) {
  fs_each_string (directory, scratch_directories.items)
    if (fs_after(path, directory))
      return true;
  return false;
}

static int remove_below_root(const char *path, const struct stat *status, int kind,
                             struct FTW *place) {
  (void)status, (void)kind;
  if (place->level)
    remove(path);
  return 0;
}

void fs_empty_scratch(const char *directory) {
  enum { OPEN_DIRECTORIES = 4 };
  if (is_scratch(directory))
    nftw(directory, remove_below_root, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static void remove_scratch(int status, void *directory) {
  (void)status;
  fs_empty_scratch(directory);
  rmdir(directory);
}

char *fs_scratch_directory(void) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent)
    parent = "/tmp";
  char *path = fs_absolute(fs_sprintf("%s/funcspec-XXXXXX", parent));
  if (!mkdtemp(path))
    fs_die("cannot make a directory in '%s': %s", parent, strerror(errno));
  fs_append(&scratch_directories, path);
  on_exit(remove_scratch, path);
  return path;
}

/* ---- Drafts ---- */

/* Copies `from` to a new file in the directory of `to`, and returns its path. After an error it
 * returns null and leaves no file. */
static const char *write_draft(const char *from, const char *to) {
  char *draft = fs_sprintf("%s/.funcspec-XXXXXX", fs_parent_directory(to));
  struct stat status;
  int in = open(from, O_RDONLY | O_CLOEXEC);
  int out = in < 0 || fstat(in, &status) ? -1 : mkostemp(draft, O_CLOEXEC);
  ssize_t sent = out < 0 ? -1 : 1;
  while (sent > 0)
    sent = sendfile(out, in, NULL, INT_MAX);
  int error = sent ? errno : 0;
  if (out >= 0) {
    fchmod(out, status.st_mode & ALLPERMS); /* some file systems have no modes */
    error = close(out) ? errno : error;
  }
  if (in >= 0)
    close(in);
  if (!error)
    return draft;
  if (out >= 0)
    unlink(draft);
  fs_error("cannot %s '%s': %s", in < 0 ? "read" : "write", in < 0 ? from : to, strerror(error));
  return NULL;
}

static bool adopt_draft(const char *draft, const char *to) {
  if (!draft)
    return false;
  if (!rename(draft, to))
    return true;
  fs_error("cannot write '%s': %s", to, strerror(errno));
  unlink(draft);
  return false;
}

/* ---- One result ---- */

void fs_write_result(const char *path, const char *text, const char *mark) {
  struct stat old;
  bool exists = !stat(path, &old);
  if (fs_after(path, "/dev/std") || (exists && !S_ISREG(old.st_mode))) {
    fs_write_file(path, text);
    return;
  }
  if (exists && old.st_size && !fs_file_has_mark(path, mark))
    fs_die("'%s' exists, and this command did not write it; name another file", path);
  const char *staged = fs_sprintf("%s/result", fs_scratch_directory()), *real = fs_real_path(path);
  fs_write_file(staged, text);
  if (exists)
    chmod(staged, old.st_mode & ACCESSPERMS);
  path = real ? real : path;
  if (!adopt_draft(write_draft(staged, path), path))
    exit(EXIT_FAILURE);
}

/* ---- A directory of results ---- */

static bool make_directories(const char *path) {
  if (!fs_is_directory(path) && strchr(path, '/'))
    make_directories(fs_parent_directory(path));
  return !mkdir(path, ACCESSPERMS) || fs_is_directory(path);
}

void fs_make_directory(const char *path) {
  if (!make_directories(path))
    fs_die("cannot make the directory '%s': %s", path, strerror(errno));
}

void fs_check_destination(const char *directory, const char *name, const char *mark) {
  const char *nearest = directory;
  while (*nearest && access(nearest, F_OK) && errno == ENOENT && !fs_equal(nearest, "."))
    nearest = fs_parent_directory(nearest);
  if (access(*nearest ? fs_sprintf("%s/.", nearest) : "", W_OK))
    fs_die("cannot write to the directory '%s': %s", directory, strerror(errno));
  const char *text = fs_read_file(fs_sprintf("%s/%s", directory, name));
  if (fs_list_directory(directory) && !(text && strstr(text, mark)))
    fs_die("'%s' holds files that this command did not write; name a new or empty directory",
           directory);
}

static struct fs_strings names_below(const char *directory) {
  struct fs_strings names = {0};
  fs_each_file (file, directory)
    fs_append(&names, fs_sprintf("%s", file.path + strlen(directory) + 1));
  return names;
}

static bool has_name(const char *const *names, const char *name) {
  while (names && *names && !fs_equal(*names, name))
    names++;
  return names && *names;
}

/* How the list names a file: its hash and its name, between line ends. */
static const char *list_entry(const char *directory, const char *name) {
  return fs_sprintf("\n%016" PRIx64 " %s\n", fs_file_digest(fs_sprintf("%s/%s", directory, name)),
                    name);
}

static void write_file_list(const char *directory) {
  struct fs_text list;
  fs_text_open(&list);
  fputs("# The files that funcspec wrote here. It replaces only these, if they are unchanged.\n",
        list.out);
  fs_each_string (name, names_below(directory).items)
    fputs(list_entry(directory, name) + 1, list.out);
  fs_write_file(fs_sprintf("%s/" FILE_LIST, directory), fs_text_close(&list));
}

static void move_aside(const char *path) {
  const char *aside;
  struct stat status;
  unsigned number = 1;
  do
    aside = fs_sprintf("%s.~%u~", path, number++);
  while (!lstat(aside, &status));
  if (rename(path, aside))
    fs_die("cannot rename '%s': %s", path, strerror(errno));
  fs_warn("'%s' is not as funcspec left it, so it is kept as '%s'", path, aside);
}

/* Removes the files that are ours and have no successor, and moves aside others in the way. */
static void make_room(const char *directory, const char *const *new_names,
                      const char *const *reserved) {
  const char *list = fs_read_file(fs_sprintf("%s/" FILE_LIST, directory));
  struct fs_strings names = names_below(directory);
  /* Adds the new names that already exist as links, or behind one, since the walk skips those. */
  fs_each_string (name, new_names)
    if (!has_name(names.items, name) &&
        !faccessat(AT_FDCWD, fs_sprintf("%s/%s", directory, name), F_OK, AT_SYMLINK_NOFOLLOW))
      fs_append(&names, name);
  fs_each_string (name, names.items) {
    const char *path = fs_sprintf("%s/%s", directory, name);
    bool replaced = has_name(new_names, name), is_reserved = has_name(reserved, name);
    bool ours =
        list ? fs_equal(name, FILE_LIST) || strstr(list, list_entry(directory, name)) : is_reserved;
    if (!ours && (replaced || is_reserved))
      move_aside(path);
    if (ours && !replaced && !unlink(path) && strchr(name, '/'))
      rmdir(fs_parent_directory(path)); /* if it is now empty */
  }
}

void fs_publish(const char *staged, const char *directory, const char *const *reserved) {
  write_file_list(staged);
  fs_make_directory(directory);
  struct fs_strings names = names_below(staged), drafts = {0};
  fs_each_string (name, names.items) {
    const char *path = fs_sprintf("%s/%s", directory, name);
    make_directories(fs_parent_directory(path)); /* if this fails, the draft says why */
    const char *draft = write_draft(fs_sprintf("%s/%s", staged, name), path);
    if (!draft) {
      fs_each_string (earlier, drafts.items)
        unlink(earlier);
      fs_die("what '%s' held before is unchanged", directory);
    }
    fs_append(&drafts, draft);
  }
  make_room(fs_real_path(directory), names.items, reserved);
  bool ok = true;
  for (size_t i = 0; i < drafts.count; i++)
    ok &= adopt_draft(drafts.items[i], fs_sprintf("%s/%s", directory, names.items[i]));
  if (!ok)
    exit(EXIT_FAILURE);
}

/* ---- Files of a build ---- */

void fs_remove_built(const json_t *built, const char *path) {
  struct stat status;
  if (json_object_get(built, path) && !lstat(path, &status) && S_ISREG(status.st_mode))
    unlink(path);
}

bool fs_replace_built(const json_t *built, const char *from, const char *to,
                      struct timespec modified) {
  if (!json_object_get(built, to) && !is_scratch(to)) {
    fs_error("will not replace '%s', which the build did not write", to);
    return false;
  }
  const char *draft = write_draft(from, to);
  if (draft)
    utimensat(AT_FDCWD, draft, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, modified}, 0);
  return adopt_draft(draft, to);
}

void fs_copy_to_scratch(const char *from, const char *to) {
  if (!fs_replace_built(NULL, from, to, (struct timespec){.tv_nsec = UTIME_OMIT}))
    exit(EXIT_FAILURE);
}
