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
  bool protects_branches; /* its PLT entries are the long kind, whatever the code is */
};

/* The list ends with a null. */
struct fs_traits fs_traits_of(const char *const *arguments);

#ifdef __cplusplus
}
#endif
#endif
