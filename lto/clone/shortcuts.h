/* Chooses the library calls that get a shortcut (shortcut/shortcut.h), and marks them. This comes
 * before the other clones: a shortcut is small, and helps whichever version of its caller runs.
 * Every size that is measured afterwards includes the marks. */
#ifndef FUNCSPEC_CLONE_SHORTCUTS_H
#define FUNCSPEC_CLONE_SHORTCUTS_H

#include "lto/clone/clone.h"
#include "lto/core/select.h"
#include "lto/shortcut/shortcut.h"

/* The marked calls of one library function in one host. To a user they are one inlined clone. */
struct fs_marked_calls {
  const struct fs_body *host;
  const struct fs_shortcut *shortcut;
  LLVMValueRef hottest;
  const char *symbol;
  int64_t bytes;
  double saved_cycles;
};

struct fs_shortcuts {
  fs_vec(struct fs_marked_calls) all;
  int64_t bytes;        /* in the hosts */
  int64_t shared_bytes; /* for the constructor that opens their gates, and for new PLT entries */
  double saved_cycles;
};

/* Keeps within a share of the terms' budget. `fuel` is for compiling the hosts. */
struct fs_shortcuts fs_choose_shortcuts(struct fs_trials *trials, struct fs_terms terms,
                                        int64_t fuel);

#endif
