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

static const char *with_one_dash(const char *word) {
  return word + (strncmp(word, "--", 2) == 0);
}

struct fs_exception fs_exception_at(const char *const *argument) {
  const char *word = with_one_dash(*argument), *next = argument[1];
  if (matches(word, "-export-dynamic-symbol", "-export-dynamic-symbol=*"))
    return (struct fs_exception){value_of(word, next, "-export-dynamic-symbol"), ""};
  if (matches(word, "-dynamic-list-cpp*"))
    return (struct fs_exception){"_Z*", ""};
  if (matches(word, "-dynamic-list", "-dynamic-list=*"))
    return (struct fs_exception){"", value_of(word, next, "-dynamic-list")};
  return (struct fs_exception){"", value_of(word, next, "-export-dynamic-symbol-list")};
}

/* GNU ld takes any unique prefix of an option. These could keep a name open unseen. */
static bool abbreviates_exception(const char *word) {
  static const char *const options[] = {"-export-dynamic-symbol-list", "-dynamic-list-cpp-new",
                                        "-dynamic-list-cpp-typeinfo", "-Bno-symbolic"};
  size_t length = strcspn(word, "=");
  for (size_t i = 0; i < sizeof options / sizeof *options; i++)
    if (length > 2 && length < strlen(options[i]) && !strncmp(word, options[i], length))
      return !matches(word, "-export-dynamic", "-export-dynamic-symbol", "-export-dynamic-symbol=*",
                      "-dynamic-list", "-dynamic-list=*");
  return false;
}

/* The last of the options decides. A dynamic list binds all that it leaves out, except under gold.
 * Weak functions are never taken for bound, so the -non-weak forms count too. */
static void find_binding(const char *const *arguments, struct fs_traits *traits) {
  bool lists_bind =
      *arguments && matches(*arguments, "*ld.bfd", "*lld", "*lld-[0-9][0-9]", "*mold");
  bool unsure = false;
  for (const char *const *argument = arguments; *argument; argument++) {
    const char *word = with_one_dash(*argument);
    struct fs_exception exception = fs_exception_at(argument);
    if (*exception.pattern || *exception.script)
      traits->exceptions = arguments;
    if (matches(word, "-Bsymbolic", "-Bsymbolic-functions", "-Bsymbolic-non-weak*") ||
        (lists_bind && matches(word, "-dynamic-list", "-dynamic-list=*")))
      traits->symbolic = true;
    else if (matches(word, "-Bno-symbolic"))
      traits->symbolic = false;
    unsure |= abbreviates_exception(word);
  }
  traits->symbolic &= !unsure;
}

struct fs_traits fs_traits_of(const char *const *arguments) {
  struct fs_traits traits = {.lacks_libc = true};
  bool hides = false;
  find_binding(arguments, &traits);
  for (; *arguments; arguments++) {
    const char *word = with_one_dash(*arguments), *next = arguments[1];
    const char *icf = value_of(word, next, "-icf");
    if (matches(icf, "all"))
      traits.folding = FS_FOLDS_ALL;
    else if (matches(icf, "safe"))
      traits.folding = FS_FOLDS_UNNAMED;
    else if (matches(icf, "none") || matches(word, "-no-icf"))
      traits.folding = FS_FOLDS_NOTHING;
    if (matches(word, "-gc*", "-no-gc*"))
      traits.collects = matches(word, "-gc*");
    if (matches(word, "-script", "-script=*"))
      traits.script = value_of(word, next, "-script");
    else if (matches(word, "-T*") && !matches(word, "-Ttext*", "-Tdata*", "-Tbss*", "-T*-segment*"))
      traits.script = value_of(word, next, "-T");
    traits.keeps_exports |= matches(word, "-shared", "-Bshareable", "-export-dynamic", "-E");
    hides |= matches(word, "-version-s*", "-exclude-*", "-no-export-dynamic");
    traits.relocatable |= matches(word, "-r", "-i", "-Ur", "-relocatable");
    traits.makes_library |= matches(word, "-sh*", "-Bshareable");
    traits.lacks_libc &= !matches(word, "*/libc.a", "*/libc.so*", "libc.a", "libc.so*") &&
                         !matches(value_of(word, next, "-l"), "c") &&
                         !matches(value_of(word, next, "-library"), "c");
    traits.wraps_helpers |= matches(value_of(word, next, "-wrap"), "memcpy", "memmove", "memset",
                                    "memcmp", "memchr", "bcmp", "strlen");
    traits.protects_branches |= matches(value_of(word, next, "-z"), "ibt", "ibtplt", "force-ibt",
                                        "bndplt", "force-bti", "pac-plt", "retpolineplt");
  }
  if (traits.relocatable)
    traits.folding = FS_FOLDS_ALL;
  traits.symbolic &= !traits.relocatable;
  traits.keeps_exports &= !hides;
  return traits;
}

bool fs_is_root(const struct fs_traits *traits, const char *name, bool hidden) {
  if (matches(name, "llvm.*"))
    return matches(name, "llvm.global_ctors", "llvm.global_dtors");
  return traits->keeps_exports ? !hidden : !strcmp(name, "main");
}

unsigned fs_pack_traits(struct fs_traits traits) {
  return traits.relocatable | traits.lacks_libc << 1 | traits.collects << 2 |
         traits.keeps_exports << 3 | traits.protects_branches << 4 |
         (traits.symbolic && !traits.exceptions) << 5 | traits.makes_library << 6 |
         traits.wraps_helpers << 7 | traits.folding << 8;
}

struct fs_traits fs_unpack_traits(unsigned bits) {
  return (struct fs_traits){.relocatable = bits & 1,
                            .lacks_libc = bits >> 1 & 1,
                            .collects = bits >> 2 & 1,
                            .keeps_exports = bits >> 3 & 1,
                            .protects_branches = bits >> 4 & 1,
                            .symbolic = bits >> 5 & 1,
                            .makes_library = bits >> 6 & 1,
                            .wraps_helpers = bits >> 7 & 1,
                            .folding = bits >> 8};
}
