/* What the linker will do with the code. The module does not show it, and the plugin interfaces do
 * not tell; the linker's command line does. */
#ifndef FUNCSPEC_TRAITS_H
#define FUNCSPEC_TRAITS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Which functions and constants get one address if they have the same bytes. */
enum fs_folding {
  FS_FOLDS_NOTHING,
  FS_FOLDS_UNNAMED, /* --icf=safe: those whose address means nothing to the program */
  FS_FOLDS_ALL,     /* --icf=all; or -r, which leaves it to a later link */
};

struct fs_traits {
  enum fs_folding folding;
  bool relocatable;
  bool lacks_libc;
  bool wraps_helpers;     /* --wrap names a function that new code may call, such as memcpy */
  bool makes_library;     /* a shared one */
  bool collects;          /* --gc-sections */
  bool keeps_exports;     /* all globals but hidden ones are exported, and so never collected */
  bool protects_branches; /* PLT entries are the long, branch-protected kind in any case */
  bool symbolic;          /* -Bsymbolic: a library's calls to its own exports are bound within it */
  const char *script;     /* the path of its linker script, or null */
  const char *const *exceptions; /* the command line, if it exempts names from that; or null */
};

/* Symbols that a linker option keeps replaceable at load time: a pattern of names, or a file that
 * lists them. Each is "" if the option gives none. */
struct fs_exception {
  const char *pattern, *script;
};
struct fs_exception fs_exception_at(const char *const *argument);

/* The list starts with the linker, ends with a null, and must outlive the traits. */
struct fs_traits fs_traits_of(const char *const *arguments);

/* Whether garbage collection starts from this definition. `hidden` includes local ones. */
bool fs_is_root(const struct fs_traits *traits, const char *name, bool hidden);

/* As a number, for a cache's key or another process. The script is left out, and so is
 * `symbolic` if it has exceptions. */
unsigned fs_pack_traits(struct fs_traits traits);
struct fs_traits fs_unpack_traits(unsigned bits);

#ifdef __cplusplus
}
#endif
#endif
