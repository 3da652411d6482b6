/* Finding the records of a module's functions in a profile. */
#ifndef FUNCSPEC_PROFILE_MATCH_H
#define FUNCSPEC_PROFILE_MATCH_H

#include "lto/funcspec.h"
#include "lto/profile/identity.h"

/* ---- drift.c ----
 * How far the code has moved since its profile was made. */

/* What came of looking for the record of each of a link's functions. */
struct fs_matching {
  const struct fs_profile *profile; /* in normal form */
  bool *claimed;                    /* by record: some function has it */
  int64_t matched_count;
  fs_vec(struct fs_identity) unmatched; /* as their records would have them */
};

/* A function counts as changed if no record matches it, but an unclaimed record has its name or its
 * code's hash. Other unclaimed records are ignored, since they may be of another link. */
struct fs_drift {
  fs_vec(const char *) changed; /* their names, the most counted first */
  double matching_share;        /* of the counts in their records and in those that matched */
};

/* Warns if anything has changed. False after an error, if less matches than min-match= asks. */
bool fs_check_drift(struct fs_drift *drift, struct fs_matching *matching,
                    const struct fs_link *link, struct fs_arena *arena);

double fs_sum_of_counters(const struct fs_function_record *record);

/* ---- match.c ----
 * Reads a profile against a module, which it leaves untouched. */

struct fs_matcher {
  struct fs_arena *arena;
  struct fs_matching matching;
  struct fs_symbols symbols;
  struct fs_map records, addressable; /* by the hash of an identity: a record, and a symbol */
  struct fs_map names; /* the one symbol of a name, or the count of symbols if there are several */
};

struct fs_match {
  const struct fs_function_record *record;
  double entries; /* 0 only if none of the function ran */
  struct fs_counters counters;
  double *edge_counts, *block_counts;
};

void fs_matcher_init(struct fs_matcher *matcher, struct fs_arena *arena, struct fs_symbols symbols,
                     const struct fs_profile *profile);

/* Null if the profile does not know the function as it is now. */
const struct fs_match *fs_profile_match(struct fs_matcher *matcher, LLVMValueRef function);

double fs_match_block(const struct fs_match *match, LLVMBasicBlockRef block);
double fs_match_edge(const struct fs_match *match, LLVMBasicBlockRef block, unsigned successor);

/* The type of the values that `fs_match_constant` makes of a column. */
LLVMTypeRef fs_column_type(LLVMContextRef context, const struct fs_column *column);

/* Null for "other", and for an address that this module does not have. */
LLVMValueRef fs_match_constant(const struct fs_matcher *matcher, const struct fs_seen_value *value,
                               LLVMTypeRef type);

#endif
