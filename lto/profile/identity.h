/* What the link that records a profile and the link that reads it both derive from the code. */
#ifndef FUNCSPEC_PROFILE_IDENTITY_H
#define FUNCSPEC_PROFILE_IDENTITY_H

#include "lto/ir/values.h"
#include "lto/profile/data/profile.h"

/* ---- identity.c ----
 * Names for a module's functions and constants that stay the same from link to link. */

struct fs_symbol {
  LLVMValueRef global;
  struct fs_identity identity;
  uint64_t address_bytes; /* its extent if a probe may meet its address, or else 0 */
  bool countable;         /* a function that can be instrumented */
};

struct fs_symbols {
  fs_vec(struct fs_symbol) all; /* in the module's order */
  struct fs_map by_global;
};

/* The module must not have been instrumented or specialized yet. */
struct fs_symbols fs_identify(struct fs_arena *arena, LLVMModuleRef module);

/* Null unless `function` can be instrumented. */
const struct fs_symbol *fs_countable(const struct fs_symbols *symbols, LLVMValueRef function);

/* Names the memory at an offset from a constant address or, if that is null, from the value with
 * that number in a function. */
uint64_t fs_address_hash(LLVMValueRef constant, uint32_t number, int64_t offset);

/* ---- counters.c ----
 * Which edges of a function get a counter, and how the counts of the others follow. */

struct fs_counted_block {
  LLVMBasicBlockRef block;
  fs_ids edges; /* for each of its terminator's successors */
  uint32_t in_degree, out_degree;
  bool open; /* control can leave the function, or come back to it, within this block */
};

/* Stands for all the ways from one block to another, of which a switch may have several. */
struct fs_counted_edge {
  fs_id from, to;
  uint32_t successor; /* the first of those ways */
  uint32_t ways;
  fs_id counter; /* or FS_NONE */
};

struct fs_counters {
  fs_vec(struct fs_counted_block) blocks;
  fs_vec(struct fs_counted_edge) edges;
  struct fs_map block_ids;
  uint32_t count; /* counter 0 is the function's entry */
  uint64_t hash;  /* of the placement, so that counts are never read by another */
};

struct fs_counters fs_place_counters(struct fs_arena *arena, LLVMValueRef function);

/* A count for each edge. None is negative, whatever the counters say. */
double *fs_solve_counters(struct fs_arena *arena, const struct fs_counters *counters,
                          const uint64_t *values);

/* ---- literals.c ----
 * The numbers in a program's source. Its binary shows them anyway, so a profile may hold them. */

/* Each is an fs_literal_key. */
struct fs_literals {
  fs_vec(uint64_t) all; /* in the module's order */
  struct fs_map known;
};
struct fs_literals fs_list_literals(struct fs_arena *arena, LLVMModuleRef module);

/* Makes "other" of each value that data/secrets.h would not have let the run-time record. The
 * profile stays in normal form. */
void fs_withhold_values(struct fs_profile *profile, LLVMModuleRef module);

#endif
