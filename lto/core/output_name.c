#include "lto/core/output_name.h"

#include <string.h>

const char *fs_output_name(const char *output) {
  if (!output)
    return "a.out";
  const char *slash = strrchr(output, '/');
  return slash ? slash + 1 : output;
}

const char *fs_with_output_name(struct fs_arena *arena, const char *pattern, const char *output) {
  const char *path = "", *name = fs_output_name(output);
  for (const char *mark; (mark = strstr(pattern, "%o")); pattern = mark + strlen("%o"))
    path = fs_format(arena, "%s%.*s%s", path, (int)(mark - pattern), pattern, name);
  return fs_format(arena, "%s%s", path, pattern);
}
