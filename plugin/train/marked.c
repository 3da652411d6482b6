#include "plugin/train/tree.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Null on failure. */
static char *map_file(const char *path, size_t size, bool writable) {
  int file = open(path, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
  if (file < 0)
    return NULL;
  char *bytes = writable ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                         : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  return bytes == MAP_FAILED ? NULL : bytes;
}

bool fs_may_be_linked(const struct fs_walk *file) {
  return file->status->st_mode & S_IXUSR || strstr(fs_base_name(file->path), ".so");
}

/* A file that is named by itself is always opened: its linker may have been stopped early. */
static bool is_worth_opening(const struct fs_walk *file, struct fs_search search) {
  if (file->status->st_ctime < search.since || file->status->st_size < SARMAG)
    return false;
  if (search.among == FS_ARCHIVES)
    return fs_ends_with(file->path, ".a");
  return fs_may_be_linked(file) || fs_equal(file->path, file->root);
}

void fs_find_marked(const char *root, struct fs_search search, json_t *found) {
  const char *magic = search.among == FS_ARCHIVES ? ARMAG : ELFMAG;
  if (!(root = fs_real_path(root)))
    return;
  fs_each_file (file, root) {
    size_t size = (size_t)file.status->st_size;
    char *bytes = is_worth_opening(&file, search) ? map_file(file.path, size, false) : NULL;
    if (!bytes)
      continue;
    const char *mark = memcmp(bytes, magic, strlen(magic))
                           ? NULL
                           : memmem(bytes, size, search.mark, strlen(search.mark));
    if (mark) {
      const char *rest = mark + strlen(search.mark);
      json_object_set_new_nocheck(
          found, file.path,
          json_stringn_nocheck(rest, strnlen(rest, (size_t)(bytes + size - rest))));
    }
    munmap(bytes, size);
  }
}

bool fs_set_switch(fs_snapshot *snapshot, const char *symbol, bool on) {
  const char *mark = symbol ? fs_sprintf(FS_SWITCH_MARK "%s\n", symbol) : FS_SWITCH_MARK;
  bool found = false;
  fs_each (file, *snapshot) {
    struct stat status;
    char *bytes;
    if (stat(file->copy, &status) || chmod(file->copy, status.st_mode | S_IWUSR) ||
        !(bytes = map_file(file->copy, (size_t)status.st_size, true)))
      fs_die("cannot change '%s': %s", file->copy, strerror(errno));
    size_t size = (size_t)status.st_size;
    for (char *at = bytes + 1; (at = memmem(at, (size_t)(bytes + size - at), mark, strlen(mark)));
         at++) {
      at[-1] = (char)on;
      found = true;
    }
    file->digest = fs_digest(FS_EMPTY_DIGEST, bytes, size);
    munmap(bytes, size);
  }
  return found;
}
