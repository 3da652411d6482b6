/* Hints: the constants that a value is likely to hold, from the whole program's value sets. They
 * may be wrong in any way. A guard tests each before anything relies on it. */
#ifndef FUNCSPEC_HINTS_HINTS_H
#define FUNCSPEC_HINTS_HINTS_H

#include "lto/core/tuning.h"
#include "lto/core/tuples.h"
#include "lto/hints/rules.h"

/* The first five fields are fixed at creation, and decide every answer. The rest is a cache. */
struct fs_hinter {
  const struct fs_trace *trace;
  bool all_hinted;      /* every set counts as hinted, since a probe could find a constant in it */
  bool profiled;        /* the link makes a profile, or reads one */
  struct fs_map steady; /* the sets in which a profile found a frequent constant */
  const struct fs_observed *observed; /* its values, for the stages above profile/; or null */

  fs_hints hints;         /* the sets that have been read */
  struct fs_map hint_ids; /* set -> index */
};

/* Whether the program hides the value from the compiler on purpose. Cryptographic code wipes keys
 * through a volatile pointer to memset, and keeps secrets from branches with empty assembly. */
bool fs_is_hidden(const struct fs_hinter *hinter, fs_id set);
/* Whether the set is a few constants, or a profile could make it so. */
bool fs_has_hint(const struct fs_hinter *hinter, fs_id set);
bool fs_node_has_hint(const struct fs_hinter *hinter, const struct fs_body *body, fs_id node);
/* Whether any constant reaches the set at all. */
bool fs_may_be_constant(const struct fs_hinter *hinter, fs_id set);
/* The hint's values are empty if there is none. */
struct fs_hint fs_hint_for(struct fs_hinter *hinter, const struct fs_body *body, fs_id slot);
/* Where the constant that a slot holds was written, or null. */
LLVMValueRef fs_origin_of(const struct fs_hinter *hinter, const struct fs_body *body,
                          struct fs_fact fact);

struct fs_targets {
  struct fs_body *at[FS_MOST_SET_ITEMS];
  uint32_t count;
};
/* The functions that a call may enter. The likely ones are the same, unless they are too many. */
struct fs_targets fs_possible_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                      fs_id id);
struct fs_targets fs_likely_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                    fs_id call);
/* The functions that a call leads to through an ifunc or a hand-off. */
struct fs_targets fs_onward_targets(const struct fs_hinter *hinter, const struct fs_body *body,
                                    fs_id call);

#endif
