#include "lto/traits.h"

#include <fnmatch.h>
#include <string.h>

static bool is_one_of(const char *word, const char *const *patterns) {
  while (*patterns && fnmatch(*patterns, word, 0))
    patterns++;
  return *patterns;
}
#define matches(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

/* The value of `-name=VALUE` or `-name VALUE`, or "". */
static const char *value_of(const char *word, const char *next, const char *name) {
  size_t length = strlen(name);
  if (strncmp(word, name, length) != 0)
    return "";
  if (word[length])
    return word + length + (word[length] == '=');
  return next ? next : "";
}

struct fs_traits fs_traits_of(const char *const *arguments) {
  struct fs_traits traits = {.lacks_libc = true};
  for (; *arguments; arguments++) {
    const char *word = *arguments + (strncmp(*arguments, "--", 2) == 0), *next = arguments[1];
    const char *icf = value_of(word, next, "-icf");
    if (matches(icf, "all"))
      traits.folding = FS_FOLDS_ALL;
    else if (matches(icf, "safe"))
      traits.folding = FS_FOLDS_UNNAMED;
    else if (matches(icf, "none") || matches(word, "-no-icf"))
      traits.folding = FS_FOLDS_NOTHING;
    traits.relocatable |= matches(word, "-r", "-i", "-Ur", "-relocatable");
    traits.lacks_libc &= !matches(word, "*/libc.a", "*/libc.so*", "libc.a", "libc.so*") &&
                         !matches(value_of(word, next, "-l"), "c") &&
                         !matches(value_of(word, next, "-library"), "c");
    traits.protects_branches |= matches(value_of(word, next, "-z"), "ibt", "ibtplt", "force-ibt",
                                        "bndplt", "force-bti", "pac-plt", "retpolineplt");
  }
  if (traits.relocatable)
    traits.folding = FS_FOLDS_ALL;
  return traits;
}
