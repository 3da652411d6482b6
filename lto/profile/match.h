/* Reads a profile against a module, which it leaves untouched. */
#ifndef FUNCSPEC_PROFILE_MATCH_H
#define FUNCSPEC_PROFILE_MATCH_H

#include "lto/profile/counters.h"
#include "lto/profile/identity.h"

struct fs_matcher {
  struct fs_arena *arena;
  const struct fs_profile *profile; /* in normal form */
  struct fs_symbols symbols;
  fs_vec(const struct fs_symbol *) landmarks; /* by identity */
  /* Functions asked for so far: with a record, and with only that of another version. */
  int64_t matched_count, changed_count;
};

struct fs_match {
  const struct fs_function_record *record;
  double entries; /* 0 only if none of the function ran */
  struct fs_counters counters;
  double *edge_counts;
};

void fs_matcher_init(struct fs_matcher *matcher, struct fs_arena *arena, LLVMModuleRef module,
                     const struct fs_profile *profile);

/* Null if the profile does not know the function as it is now. */
const struct fs_match *fs_profile_match(struct fs_matcher *matcher, LLVMValueRef function);

double fs_match_edge(const struct fs_match *match, LLVMBasicBlockRef block, unsigned successor);

/* Null unless the probe with this key was reached, and has columns of these types. */
const struct fs_probe_record *fs_match_probe(const struct fs_match *match, uint64_t key,
                                             const LLVMTypeRef *types, size_t width);

/* Null for "other", and for an address that this module does not have. */
LLVMValueRef fs_match_constant(const struct fs_matcher *matcher, const struct fs_seen_value *value,
                               LLVMTypeRef type);

#endif
