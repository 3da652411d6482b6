/* The walk: optimistic constant propagation through values, branches and memory cells, from what a
 * binding says on entry. Estimates, the requests at calls and the substitution in a clone all rest
 * on it, so everything that it finds must be true. */
#ifndef FUNCSPEC_PROVE_WALK_H
#define FUNCSPEC_PROVE_WALK_H

#include "lto/ir/facts.h"
#include "lto/ir/region.h"

/* What a walk assumes on entry: a value, or the memory at an offset from it. */
struct fs_seed {
  LLVMValueRef base, constant;
  bool in_memory, fixed; /* fixed: nothing changes that memory during the walk */
  int64_t offset;
  LLVMValueRef tag; /* it holds only for loads with this alias tag; for all if null */
};

struct fs_seeds {
  const struct fs_body *body;
  const struct fs_region *region; /* null for the whole body */
  struct fs_arena *arena;
  fs_binding facts; /* those that the seeds follow from, which calls may pass on */
  fs_vec(struct fs_seed) list;
  bool reads_tables; /* loops may be laid out over tables that the code names itself */
  /* A guard found a pointer equal to an address. Loads through it fold, but it keeps its own
   * provenance: no address that the walk derives may replace a pointer. */
  bool tested_address;
  /* By node, or null: the values to assume for loads that cannot be proved. The walk then holds
   * only once each load in its `checked_late` has passed a late check. */
  const LLVMValueRef *expected_loads;
  int depth; /* becomes the walk's */
};

struct fs_memory {
  uint64_t known;       /* a bit for each cell */
  LLVMValueRef *values; /* by cell; shared between states, and never changed */
};

struct fs_walk {
  struct fs_body *body;
  const struct fs_region *region; /* null for the whole body */
  struct fs_arena *arena;
  fs_ids blocks;        /* those that it covers, in order */
  LLVMValueRef *values; /* by node: its constant, or null */
  bool *live_blocks, *live_edges;
  fs_id *requests;     /* by node: what a call asks for, or FS_NONE */
  LLVMValueRef result; /* the constant that it always returns, or null */
  bool *checked_late;  /* by node: a load or an indirect call that has a late check */
  int64_t steps;

  bool tested_address;
  const LLVMValueRef *expected_loads;
  fs_binding facts;
  bool reads_tables;
  bool *seeded;                   /* by node */
  uint64_t fixed;                 /* a bit for each cell */
  fs_binding proved;              /* scratch for the facts that one call proves */
  struct fs_memory entry, *exits; /* what is known on entry, and at each block's end */
  int depth;                      /* how many callers' walks wait for this one's result */
};

struct fs_seeds fs_seeds_of(struct fs_program *program, struct fs_arena *arena,
                            const struct fs_spec *spec);
/* Says that a node of the seeds' body always gives the constant. */
void fs_seed_node(struct fs_seeds *seeds, fs_id node, LLVMValueRef constant);
struct fs_walk *fs_walk(struct fs_body *body, const struct fs_region *region, struct fs_seeds seeds,
                        struct fs_arena *arena);

/* Gives the body its `generic` walk. */
void fs_walk_generically(struct fs_body *body);

/* A call, as the kinds of fact see it. They add to `facts` what it proves of the callee's slots. */
struct fs_proof {
  const struct fs_walk *walk;
  const struct fs_node *call;
  const struct fs_body *callee;
  struct fs_memory memory;
  fs_binding facts;
};
/* Does nothing if the constant is null, or no fact may hold it. */
void fs_prove(struct fs_proof *proof, fs_id slot, LLVMValueRef constant);
void fs_prove_condition(struct fs_proof *proof, fs_id slot);
/* Whether the walk began with the fact that this condition holds. */
bool fs_assumes(const struct fs_walk *walk, struct fs_slot condition);

/* The constant that an operand is, or null. */
LLVMValueRef fs_operand(const struct fs_walk *walk, const struct fs_node *node, uint32_t index);
/* Whether the operand is a constant in this walk, and not already one in the IR. */
bool fs_is_bound(const struct fs_walk *walk, const struct fs_node *node, uint32_t index);
/* The constant that a pure node is, or an existing value that it equals, or null. */
LLVMValueRef fs_fold(const struct fs_walk *walk, const struct fs_node *node);
bool fs_may_substitute(const struct fs_walk *walk, LLVMValueRef constant);
/* What a direct call to a function of the program asks for, or FS_NONE for any other node. With no
 * walk, or in a block that the walk found dead, it asks for the original. */
fs_id fs_direct_request(const struct fs_body *body, const struct fs_walk *walk, fs_id id);
fs_id fs_first_node(const struct fs_walk *walk, fs_id block);
/* Visit the walk's nodes: those in one block, and those in all of its live blocks. */
#define fs_each_walked(id, walk, block)                                                            \
  for (fs_id id = fs_first_node(walk, block); (id) < (walk)->body->blocks[block].end; (id)++)
#define fs_each_live(id, walk)                                                                     \
  fs_each (block_, (walk)->blocks)                                                                 \
    if ((walk)->live_blocks[*block_])                                                              \
      fs_each_walked (id, walk, *block_)
struct fs_memory fs_memory_before(struct fs_walk *walk, fs_id node);
/* The header of the innermost loop around a block that lies wholly in the walk, or FS_NONE. */
fs_id fs_loop_in(const struct fs_walk *walk, fs_id block);
fs_id fs_outer_loop_in(const struct fs_walk *walk, fs_id header);

static inline bool fs_is_checked_late(const struct fs_walk *walk, fs_id node) {
  return walk->checked_late && walk->checked_late[node];
}

/* ---- strings.c ----
 * Calls to the C library's string functions, and what a constant string does to each. */

/* The operands in which a constant string helps, a bit each. 0 for any other node. */
unsigned fs_string_operands(const struct fs_body *body, const struct fs_node *node);

struct fs_string_call {
  enum fs_string_use use;
  unsigned operand;
  const char *bytes; /* those that the call reads: for a search, with any terminator */
  size_t length;
};
/* What becomes of a call, given the string that the walk binds to one of its operands. */
struct fs_string_call fs_string_call(const struct fs_walk *walk, const struct fs_node *node);

#endif
