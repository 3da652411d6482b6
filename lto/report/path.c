#include "lto/report/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The links of one build differ in their outputs' full paths. */
const char *fs_report_path(struct fs_arena *arena, const char *pattern, const char *output) {
  output = output ? output : "a.out";
  const char *slash = strrchr(output, '/'), *name = slash ? slash + 1 : output, *path = "";
  for (const char *mark; (mark = strstr(pattern, "%o")); pattern = mark + 2)
    path = fs_format(arena, "%s%.*s%s", path, (int)(mark - pattern), pattern, name);
  path = fs_format(arena, "%s%s", path, pattern);
  struct stat status;
  if (path[strlen(path) - 1] == '/')
    (void)mkdir(path, 0777); /* if this fails, opening the file says why */
  else if (stat(path, &status) || !S_ISDIR(status.st_mode))
    return path;
  char *directory =
      realpath(slash ? fs_format(arena, "%.*s/", (int)(slash - output), output) : ".", NULL);
  uint64_t hash = directory ? fs_hash(0, directory, strlen(directory)) : 0;
  free(directory);
  return fs_format(arena, "%s/%s.%08" PRIx32 ".json", path, name, (uint32_t)hash);
}
