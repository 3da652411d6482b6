/* The bytes between functions. Where all have one alignment, each takes a whole number of those
 * units, and only the last has no padding after it. A function with another alignment breaks that:
 * a small change before it may move it, and all that follows, by a whole unit of its own. */
#ifndef FUNCSPEC_SIZE_PADDING_H
#define FUNCSPEC_SIZE_PADDING_H

#include "lto/ir/program.h"

struct fs_padding {
  int64_t unit;           /* code that is added counts in whole units */
  bool uneven;            /* and code that is removed only for the whole units that it fills */
  int64_t reserved_bytes; /* for the padding of the last function, and of a few odd ones */
};

struct fs_padding fs_plan_padding(const struct fs_program *program, int64_t budget_bytes);

#endif
