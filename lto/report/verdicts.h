/* A candidate or a function that was not cloned, with the reason. */
#ifndef FUNCSPEC_REPORT_VERDICTS_H
#define FUNCSPEC_REPORT_VERDICTS_H

#include "lto/core/select.h"

struct fs_rejection {
  const struct fs_spec *spec; /* the original, if the whole function is refused */
  struct fs_verdict verdict;
  const char *remedy; /* options, or null */
  bool part;          /* only a part of the function is refused */
};
typedef fs_vec(struct fs_rejection) fs_rejections;

static inline double fs_gain_per_byte(struct fs_verdict verdict) {
  return verdict.saved_cycles / (double)fs_max(verdict.bytes, 1);
}

#endif
