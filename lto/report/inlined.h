/* Where the functions went that the link no longer sees by themselves. */
#ifndef FUNCSPEC_REPORT_INLINED_H
#define FUNCSPEC_REPORT_INLINED_H

#include "lto/ir/body.h"

struct fs_inlined {
  const char *name;
  fs_vec(const struct fs_body *) hosts; /* the first few, starting with those that have clones */
};
typedef fs_vec(struct fs_inlined) fs_inlined_list;

/* Lists the inlined functions by their debug information. `cloned` is by body. */
fs_inlined_list fs_find_inlined(struct fs_program *program, const bool *cloned);

#endif
