/* How far the code has moved since its profile was made. */
#ifndef FUNCSPEC_PROFILE_DRIFT_H
#define FUNCSPEC_PROFILE_DRIFT_H

#include "lto/core/base.h"
#include "lto/funcspec.h"
#include "lto/profile/data/profile.h"

/* What came of looking for the record of each of a link's functions. */
struct fs_matching {
  const struct fs_profile *profile; /* in normal form */
  bool *claimed;                    /* by record: some function has it */
  int64_t matched_count;
  fs_vec(struct fs_identity) unmatched; /* as their records would have them */
};

/* A function has changed if it has no record, and one is left with its name or with its code. Any
 * other record counts for nothing, since it may be of another link. */
struct fs_drift {
  fs_vec(const char *) changed; /* their names, the most counted first */
  double matching_share;        /* of the counts in their records and in those that matched */
};

/* Warns if anything has changed. False after an error, if less matches than min-match= asks. */
bool fs_check_drift(struct fs_drift *drift, struct fs_matching *matching,
                    const struct fs_link *link, struct fs_arena *arena);

double fs_sum_of_counters(const struct fs_function_record *record);

#endif
