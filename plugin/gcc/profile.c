/* GCC's two passes: build with -fprofile-generate, run, and build with -fprofile-use. LLVM's
 * compilers have both flags, but want the counts merged in between, and one directory for them all
 * where GCC keeps a file beside each object. */
#include "plugin/gcc/rules.h"

#include "plugin/support/build.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Zero if there is no such file. */
static int64_t written_at(const char *path) {
  struct stat status;
  return stat(path, &status) ? 0 : fs_nanoseconds(status.st_mtim);
}

static struct fs_strings raw_counts_in(const char *directory) {
  struct fs_strings files = {0};
  fs_each_string (path, fs_list_directory(directory))
    if (fs_matches(fs_base_name(path), "default*.profraw"))
      fs_append(&files, path);
  return files;
}

static bool is_stale(const char *profile, const struct fs_strings *raw) {
  for (size_t i = 0; i < raw->count; i++)
    if (written_at(raw->items[i]) > written_at(profile))
      return true;
  return false;
}

/* The compilers of a parallel build take turns, so that one merges and the rest find it done. */
static void merge_if_stale(const char *directory, const struct fs_strings *raw,
                           const char *merged) {
  int lock = open(directory, O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  if (is_stale(merged, raw)) {
    struct fs_strings command = {0};
    const char *draft = fs_sprintf("%s.new", merged);
    fs_append_all(&command, FS_LIST(fs_llvm_tool("llvm-profdata"), "merge", "-o", draft));
    fs_append_all(&command, raw->items);
    if (fs_spawn(command.items, NULL))
      fs_die("cannot merge the counts in '%s' for -fprofile-use", directory);
    if (rename(draft, merged))
      fs_die("cannot write '%s': %s", merged, strerror(errno));
  }
  close(lock);
}

static const char *use(const char *path) {
  if (!fs_is_directory(path)) /* a file of clang's, or a mistake that clang will name */
    return fs_sprintf("-fprofile-use=%s", path);
  /* clang's name for it may be a file of the user's, so what we merge has a name of ours. */
  struct fs_strings raw = raw_counts_in(path);
  const char *merged = fs_sprintf("%s/default.profdata", path);
  if (is_stale(merged, &raw)) {
    merged = fs_sprintf("%s/funcspec-merged.profdata", path);
    merge_if_stale(path, &raw, merged);
  }
  return written_at(merged) ? fs_sprintf("-fprofile-use=%s", merged) : NULL;
}

const char *fs_translate_profile_flag(const char *flag) {
  const char *root = getenv(FS_BUILD_ROOT), *path = fs_after(flag, "-fprofile-use=");
  if (path)
    return use(path);
  if (fs_equal(flag, "-fprofile-use"))
    return use(root && !written_at("default.profdata") ? root : ".");
  if (fs_equal(flag, "-fprofile-generate") && root)
    return fs_sprintf("-fprofile-generate=%s", root);
  return flag;
}
