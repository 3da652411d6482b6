#include "plugin/train/marked.h"

#include "plugin/support/support.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Installed libraries may lack the mode, and so may a file whose linker was stopped. */
static bool is_worth_opening(const FTSENT *entry, struct fs_search search) {
  if (entry->fts_info != FTS_F || entry->fts_statp->st_ctime < search.since ||
      entry->fts_statp->st_size < SARMAG)
    return false;
  if (search.among == FS_ARCHIVES)
    return fs_ends_with(entry->fts_name, ".a");
  return entry->fts_statp->st_mode & S_IXUSR || strstr(entry->fts_name, ".so") ||
         entry->fts_level == FTS_ROOTLEVEL;
}

static void look_into(const char *path, size_t size, struct fs_search search, json_t *found) {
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
        found, path, json_stringn_nocheck(rest, strnlen(rest, (size_t)(bytes + size - rest))));
  }
  munmap(bytes, size);
}

void fs_find_marked(const char *root, struct fs_search search, json_t *found) {
  char *real = realpath(root, NULL);
  FTS *walk =
      real ? fts_open((char *[]){real, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL) : NULL;
  for (FTSENT *entry; walk && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_D && fs_equal(entry->fts_name, ".git"))
      fts_set(walk, entry, FTS_SKIP);
    else if (is_worth_opening(entry, search))
      look_into(entry->fts_path, (size_t)entry->fts_statp->st_size, search, found);
  }
  if (walk)
    fts_close(walk);
  free(real);
}
