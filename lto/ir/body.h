/* A function as dense arrays, which the walks cross many times. Its nodes are its parameters and
 * then its reachable instructions, block by block in reverse post-order. */
#ifndef FUNCSPEC_IR_BODY_H
#define FUNCSPEC_IR_BODY_H

#include "lto/ir/program.h"

enum fs_want { FS_UNWANTED, FS_WEAK, FS_STRONG };

struct fs_node {
  LLVMValueRef value;
  fs_id *operands; /* nodes, or FS_NONE for constants. For a phi, each one's edge follows them. */
  uint64_t kills, kills_known; /* the cells that it may write, a bit each, as far as asked */
  uint32_t operand_count;
  fs_id block;
  uint16_t size_cost, speed_cost;
  uint8_t opcode; /* an LLVMOpcode; 0 for a parameter */
  uint8_t want;   /* how much a constant here could be worth */
  uint8_t cell;   /* that a load reads, plus 1; or 0 */
  bool pure;      /* its value follows from its operands alone */
  bool writes;
};

struct fs_edge {
  fs_id from, to;
  double probability;
};

struct fs_block {
  LLVMBasicBlockRef block;
  fs_id first, end;           /* nodes */
  fs_id first_edge, end_edge; /* one for each distinct successor */
  fs_ids successors;          /* the edge of each of its terminator's successors */
  fs_ids incoming;            /* edges */
  fs_id dominator;
  fs_id loop, outer_loop; /* headers, or FS_NONE */
  uint32_t rank,
      dominated;         /* its place in the dominator tree's pre-order, and its subtree's size */
  uint32_t depth;        /* of loops */
  bool holds_call;       /* it heads a loop nest with a direct call to the program in it */
  bool holds_work;       /* it heads a loop with a loop or a call in it */
  uint64_t likely_trips; /* of that loop, going by the hints; 0 if they do not say */
  struct fs_llvm_trips trips; /* of the loop that it heads, with nothing assumed */
};

/* A scalar in memory, at a fixed distance from a value. */
struct fs_cell {
  LLVMValueRef base;
  int64_t offset;
  LLVMTypeRef type;
  LLVMValueRef tag; /* what is known of it holds for loads with this alias tag; for all if null */
  fs_id flow;       /* the value set of some load of it */
  uint8_t want, hops;
};

struct fs_body {
  struct fs_program *program;
  struct fs_arena *arena;
  LLVMValueRef function;
  fs_id unit; /* FS_NONE for a clone */
  struct fs_node *nodes;
  struct fs_block *blocks;
  uint32_t node_count, parameter_count, block_count, loop_count;
  fs_vec(struct fs_edge) edges;
  uint32_t *places, place_mask; /* a hash table of nodes and then blocks, numbered from 1 */
  int64_t size_cost;
  bool exact; /* this body is the one that runs */
  bool waits; /* it or a callee has an atomic operation that orders memory */

  fs_vec(struct fs_cell) cells;
  fs_id first_flow; /* the value set of node 0; FS_NONE for a clone */
  struct fs_effects *effects;
  struct fs_walk *generic; /* with nothing assumed */
  double entries;          /* per run, roughly: from the callers that were weighed before it */
  double *frequency;       /* by block, in that walk; null if no candidate needs it */

  fs_calls calls;
  fs_vec(struct fs_region *) regions;
  struct fs_llvm_size size; /* once it has been compiled */
  fs_ids measured_guards;   /* the specs whose guard bytes add up to a measurement */
  bool weighed;             /* speed costs, probabilities and trips are in */
  bool profiled;            /* the probabilities were measured */
};

struct fs_body *fs_index(struct fs_program *program, struct fs_arena *arena, LLVMValueRef function);

/* Both give FS_NONE for anything that is not in the body. */
fs_id fs_node_of(const struct fs_body *body, LLVMValueRef value);
fs_id fs_block_of(const struct fs_body *body, LLVMBasicBlockRef block);

static inline bool fs_is_call(const struct fs_node *node) {
  return node->opcode == LLVMCall || node->opcode == LLVMInvoke;
}
static inline bool fs_is_choice(const struct fs_node *node) {
  return node->opcode == LLVMSwitch || (node->opcode == LLVMBr && node->operand_count > 1);
}
static inline fs_id fs_callee_operand(const struct fs_node *call) {
  return call->operand_count - 1;
}
static inline fs_id fs_phi_edge(const struct fs_node *phi, uint32_t operand) {
  return phi->operands[phi->operand_count + operand];
}
static inline const struct fs_node *fs_terminator(const struct fs_body *body, fs_id block) {
  return &body->nodes[body->blocks[block].end - 1];
}

bool fs_dominates(const struct fs_body *body, fs_id a, fs_id b); /* blocks */
bool fs_in_loop(const struct fs_body *body, fs_id block, fs_id header);
/* Whether it calls something other than an intrinsic or inline assembly. */
bool fs_is_real_call(const struct fs_node *node);
/* Whether computing it again from the same operands must give the same value. */
bool fs_is_repeatable(const struct fs_node *node);
bool fs_is_division(const struct fs_node *node);
/* The operand that gives the length of a copy, fill or comparison of memory, or FS_NONE. */
fs_id fs_length_operand(const struct fs_node *node);
bool fs_is_plain_access(const struct fs_node *node); /* a load or store, not volatile or atomic */
LLVMValueRef fs_tag_of(const struct fs_body *body, const struct fs_node *node);

/* An operand's constant, folded from what `known` gives for nodes; or null. For guesses only. */
LLVMValueRef fs_evaluate(const struct fs_body *body, const struct fs_node *user, uint32_t operand,
                         LLVMValueRef (*known)(const void *context, fs_id node),
                         const void *context);

/* A slot is a node, or a cell as it is on entry. A frozen cell keeps that value throughout. */
static inline fs_id fs_cell_slot(const struct fs_body *body, fs_id cell, bool frozen) {
  return body->node_count + 2 * cell + frozen;
}
static inline const struct fs_cell *fs_slot_cell(const struct fs_body *body, fs_id slot) {
  return slot < body->node_count ? NULL : &body->cells.at[(slot - body->node_count) / 2];
}
/* The cell that a slot is, or is loaded from; or null. */
static inline const struct fs_cell *fs_cell_behind(const struct fs_body *body, fs_id slot) {
  if (slot >= body->node_count)
    return fs_slot_cell(body, slot);
  return body->nodes[slot].cell ? &body->cells.at[body->nodes[slot].cell - 1] : NULL;
}
static inline bool fs_slot_is_frozen(const struct fs_body *body, fs_id slot) {
  return slot >= body->node_count && (slot - body->node_count) % 2;
}

/* demand.c: marks what is wanted, and finds the cells. It may be repeated as callees want more. */
void fs_find_demand(struct fs_body *body);
/* A callee's cell as its caller names it. The base is null if the caller cannot. */
struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell);
fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key);

#endif
