/* What was not cloned, and why: for the report, the remarks and the warnings alike. */
#ifndef FUNCSPEC_FINDINGS_H
#define FUNCSPEC_FINDINGS_H

#include "lto/clone/decide.h"

struct fs_rejection {
  const struct fs_spec *spec; /* the original, if the whole function is refused */
  struct fs_verdict verdict;
  const char *remedy; /* options, or null */
};
typedef fs_vec(struct fs_rejection) fs_rejections;

static inline double fs_gain_per_byte(struct fs_verdict verdict) {
  return verdict.saved_cycles / (double)fs_max(verdict.bytes, 1);
}

fs_rejections fs_list_rejections(struct fs_ledger *ledger);
void fs_emit_remarks(struct fs_ledger *ledger, fs_rejections rejections);
/* Warns of each "always" annotation that could not be served. */
void fs_warn_of_always(const struct fs_ledger *ledger, fs_rejections rejections);

#endif
