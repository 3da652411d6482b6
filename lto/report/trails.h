/* Why a function has no clone, when no candidate says so. The value that would do it most good is
 * followed back to where it stops being a constant. */
#ifndef FUNCSPEC_REPORT_TRAILS_H
#define FUNCSPEC_REPORT_TRAILS_H

#include "lto/propose/summarize.h"

struct fs_trail {
  const char *reason; /* a code; null if no constant would make the function much cheaper */
  const char *value;  /* as the function names it */
  const char *detail; /* what follows the value's name in a sentence */
  const char *advice; /* what would change that, or null */
  LLVMValueRef end;   /* the instruction or function where the trail ends */
};

struct fs_trail fs_follow_trail(struct fs_analysis *analysis, const struct fs_body *body,
                                struct fs_arena *arena);

#endif
