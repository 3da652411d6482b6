#include "plugin/train/marked.h"

#include "plugin/support/files.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct finder {
  struct fs_search search;
  const char *root;
  json_t *found;
};

/* Installed libraries may lack the mode, and so may a file whose linker was stopped. */
static bool is_worth_opening(const struct finder *finder, const char *path,
                             const struct stat *status) {
  if (status->st_ctime < finder->search.since || status->st_size < SARMAG)
    return false;
  if (finder->search.among == FS_ARCHIVES)
    return fs_ends_with(path, ".a");
  return status->st_mode & S_IXUSR || strstr(fs_base_name(path), ".so") ||
         fs_equal(path, finder->root);
}

static void look_into(void *context, const char *path, const struct stat *status) {
  const struct finder *finder = context;
  if (!is_worth_opening(finder, path, status))
    return;
  struct fs_search search = finder->search;
  size_t size = (size_t)status->st_size;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED)
    return;
  const char *magic = search.among == FS_ARCHIVES ? ARMAG : ELFMAG;
  const char *mark = memcmp(bytes, magic, strlen(magic))
                         ? NULL
                         : memmem(bytes, size, search.mark, strlen(search.mark));
  if (mark) {
    const char *rest = mark + strlen(search.mark);
    json_object_set_new_nocheck(
        finder->found, path,
        json_stringn_nocheck(rest, strnlen(rest, (size_t)(bytes + size - rest))));
  }
  munmap(bytes, size);
}

void fs_find_marked(const char *root, struct fs_search search, json_t *found) {
  const char *real = fs_real_path(root);
  if (real)
    fs_each_file(real, look_into, &(struct finder){search, real, found});
}
