#include "plugin/train/switches.h"

#include "lto/options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool set_in_file(const char *path, const char *mark, bool on) {
  struct stat status;
  int file = stat(path, &status) || chmod(path, status.st_mode | S_IWUSR)
                 ? -1
                 : open(path, O_RDWR | O_CLOEXEC);
  size_t size = file < 0 ? 0 : (size_t)status.st_size;
  char *bytes =
      file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED)
    fs_die("cannot change '%s': %s", path, strerror(errno));
  bool found = false;
  for (char *at = bytes + 1; (at = memmem(at, (size_t)(bytes + size - at), mark, strlen(mark)));
       at++) {
    at[-1] = (char)on;
    found = true;
  }
  munmap(bytes, size);
  close(file);
  return found;
}

bool fs_set_switch(struct fs_snapshot *snapshot, const char *symbol, bool on) {
  const char *mark = symbol ? fs_sprintf(FS_SWITCH_MARK "%s\n", symbol) : FS_SWITCH_MARK;
  bool found = false;
  for (struct fs_saved_file *file = snapshot->files; file < snapshot->files + snapshot->count;
       file++)
    if (set_in_file(file->copy, mark, on)) {
      file->digest = fs_file_digest(file->copy);
      found = true;
    }
  return found;
}
