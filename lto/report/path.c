#include "lto/report/path.h"

#include "lto/core/output_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The links of one build differ in their outputs' full paths. */
const char *fs_report_path(struct fs_arena *arena, const char *pattern, const char *output) {
  const char *path = fs_with_output_name(arena, pattern, output);
  struct stat status;
  if (path[strlen(path) - 1] == '/')
    (void)mkdir(path, 0777); /* if this fails, opening the file says why */
  else if (stat(path, &status) || !S_ISDIR(status.st_mode))
    return path;
  const char *slash = output ? strrchr(output, '/') : NULL;
  char *directory =
      realpath(slash ? fs_format(arena, "%.*s/", (int)(slash - output), output) : ".", NULL);
  uint64_t hash = directory ? fs_hash(0, directory, strlen(directory)) : 0;
  free(directory);
  return fs_format(arena, "%s/%s.%08" PRIx32 ".json", path, fs_output_name(output), (uint32_t)hash);
}
