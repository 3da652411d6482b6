/* A training holds only for objects that were compiled as its own were. One that an IDE or a cache
 * has supplied links as well as any, but its code is not the code that was measured. */
#ifndef FUNCSPEC_LINK_UNTRAINED_H
#define FUNCSPEC_LINK_UNTRAINED_H

#include "lto/options.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A file, or a member of an archive, that holds bitcode. */
struct fs_linked_file {
  const char *name, *bytes;
  size_t size;
};

/* Under use=, warns of the files that were compiled without that option. */
void fs_warn_of_untrained(const struct fs_linked_file *files, size_t count,
                          const struct fs_options *options, const struct fs_sink *sink);
/* lld shows a plugin no input, so this looks at the files that its arguments name. */
void fs_warn_of_untrained_arguments(const char *const *arguments, const struct fs_options *options,
                                    const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
