#include "lto/core/output_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *fs_output_name(const char *output) {
  if (!output)
    return "a.out";
  const char *slash = strrchr(output, '/');
  return slash ? slash + 1 : output;
}

const char *fs_output_directory(struct fs_arena *arena, const char *output) {
  const char *slash = output ? strrchr(output, '/') : NULL;
  char *directory =
      realpath(slash ? fs_format(arena, "%.*s/", (int)(slash - output), output) : ".", NULL);
  const char *copy = fs_format(arena, "%s", directory ? directory : "");
  free(directory);
  return copy;
}

static const char *directory_hash(struct fs_arena *arena, const char *output) {
  const char *directory = fs_output_directory(arena, output);
  return fs_format(arena, "%08" PRIx32, (uint32_t)fs_hash(0, directory, strlen(directory)));
}

const char *fs_with_output_name(struct fs_arena *arena, const char *pattern, const char *output) {
  const char *path = "";
  for (const char *mark = pattern; (mark = strchr(mark, '%')); mark++) {
    if (mark[1] != 'o' && mark[1] != 'h')
      continue;
    path = fs_format(arena, "%s%.*s%s", path, (int)(mark - pattern), pattern,
                     mark[1] == 'o' ? fs_output_name(output) : directory_hash(arena, output));
    pattern = mark + strlen("%o");
  }
  return fs_format(arena, "%s%s", path, pattern);
}
