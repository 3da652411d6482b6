/* Reads a profile against a module, which it leaves untouched. */
#ifndef FUNCSPEC_PROFILE_MATCH_H
#define FUNCSPEC_PROFILE_MATCH_H

#include "lto/profile/counters.h"
#include "lto/profile/drift.h"
#include "lto/profile/identity.h"

struct fs_matcher {
  struct fs_arena *arena;
  struct fs_matching matching;
  struct fs_symbols symbols;
  fs_vec(const struct fs_symbol *) addressable; /* by identity */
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
