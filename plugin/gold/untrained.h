/* A training holds only for objects that were compiled as its own were. One that an IDE or a cache
 * has supplied links as well as any, but its code is not the code that was measured. */
#ifndef FUNCSPEC_GOLD_UNTRAINED_H
#define FUNCSPEC_GOLD_UNTRAINED_H

#include "plugin/gold/lto.h"

/* Under use=, names the inputs that were compiled without it. */
void fs_warn_of_untrained(struct fs_input *const *inputs, size_t count,
                          const struct fs_options *options, const struct fs_sink *sink);

#endif
