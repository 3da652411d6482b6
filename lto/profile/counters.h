/* Which edges of a function get a counter, and how the counts of the others follow. */
#ifndef FUNCSPEC_PROFILE_COUNTERS_H
#define FUNCSPEC_PROFILE_COUNTERS_H

#include "lto/core/base.h"

#include <llvm-c/Types.h>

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

#endif
