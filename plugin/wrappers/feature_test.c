#include "plugin/wrappers/feature_test.h"

static bool matches_any(const char *text, const char *const *patterns) {
  for (; *patterns; patterns++)
    if (fs_matches(text, *patterns))
      return true;
  return false;
}

bool fs_is_feature_test(const char *output, const struct fs_strings *arguments) {
  if (matches_any(fs_absolute(output),
                  FS_LIST("/dev/null", "*/CMakeFiles/CMakeScratch/*", "*/CMakeFiles/CMakeTmp/*",
                          "*/CMakeFiles/*/CompilerId*/*", "*/meson-private/*")))
    return true;
  /* Autoconf's are known by their input, since the first one names no output. The compiler calls
   * its temporary object conftest-XXXXXX.o. */
  for (size_t i = 0; i < arguments->count; i++)
    if (matches_any(fs_base_name(arguments->items[i]), FS_LIST("conftest.*", "conftest-??????.o")))
      return true;
  return false;
}
