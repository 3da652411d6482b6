#include "lto/report/path.h"

#include "lto/core/output_name.h"

#include <string.h>
#include <sys/stat.h>

/* In a directory, a report is named after its output's full path, which no other link shares. */
const char *fs_report_path(struct fs_arena *arena, const char *pattern, const char *output) {
  const char *path = fs_with_output_name(arena, pattern, output);
  struct stat status;
  if (path[strlen(path) - 1] == '/')
    (void)mkdir(path, 0777); /* if this fails, opening the file says why */
  else if (stat(path, &status) || !S_ISDIR(status.st_mode))
    return path;
  return fs_format(arena, "%s/%s", path, fs_with_output_name(arena, "%o.%h.json", output));
}
