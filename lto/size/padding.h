/* The bytes between functions. Where all have one alignment, each takes a whole number of those
 * units, and only the last has no padding after it. A function with another alignment breaks that:
 * a small change before it may move it, and all that follows, by a whole unit of its own. */
#ifndef FUNCSPEC_SIZE_PADDING_H
#define FUNCSPEC_SIZE_PADDING_H

#include "lto/ir/program.h"

struct fs_padding {
  int64_t unit;           /* added code is rounded up to a multiple of this */
  bool uneven;            /* alignments differ, so removed code is rounded down */
  int64_t reserved_bytes; /* for the padding of the last function, and of a few odd ones */
};

struct fs_padding fs_plan_padding(const struct fs_program *program, int64_t budget_bytes);

#endif
