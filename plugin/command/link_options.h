/* The `key=value` words that `run` and `train` take for the links of a build. */
#ifndef FUNCSPEC_COMMAND_LINK_OPTIONS_H
#define FUNCSPEC_COMMAND_LINK_OPTIONS_H

#include "lto/options.h"

/* Adds the words to FUNCSPEC_OPTIONS, and leaves in `options` all that it then says. A bad word is
 * refused now, and not by the first link, minutes into the build. */
void fs_export_options(const char *const *words, size_t count, struct fs_options *options);

#endif
