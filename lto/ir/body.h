/* A function as dense arrays, which the walks cross many times. Its nodes are its parameters and
 * then its reachable instructions, block by block in reverse post-order. */
#ifndef FUNCSPEC_IR_BODY_H
#define FUNCSPEC_IR_BODY_H

#include "lto/ir/library.h"
#include "lto/ir/program.h"

enum fs_want { FS_UNWANTED, FS_WEAK, FS_STRONG };

struct fs_node {
  LLVMValueRef value;
  fs_id *operands; /* nodes, or FS_NONE for constants. For a phi, each one's edge follows them. */

  uint32_t operand_count;
  fs_id block;
  uint16_t size_cost;
  uint8_t opcode;  /* an LLVMOpcode; 0 for a parameter */
  uint8_t want;    /* how much a constant here could be worth */
  uint8_t cell;    /* for a load, the cell that it reads plus 1; or 0 */
  uint8_t library; /* of a call: its row in fs_library */
  bool pure;       /* its value follows from its operands alone */
  bool writes;
};

struct fs_edge {
  fs_id from, to;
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
      dominated;  /* its place in the dominator tree's pre-order, and its subtree's size */
  uint32_t depth; /* of loops */
};

/* A scalar in memory, at a fixed distance from a value. */
struct fs_cell {
  LLVMValueRef base;
  int64_t offset;
  LLVMTypeRef type;
  LLVMValueRef tag; /* what is known of it holds for loads with this alias tag; for all if null */
  fs_id set;        /* the value set of some load of it */
  uint8_t want;
  uint8_t hops; /* calls that the demand for it has been passed up */
};

/* A direct call, and everything that is known there. */
struct fs_call {
  LLVMValueRef instruction;
  fs_id request;
};
typedef fs_vec(struct fs_call) fs_calls;

struct fs_body {
  struct fs_program *program;
  struct fs_arena *arena;
  LLVMValueRef function;
  fs_id unit; /* FS_NONE for a clone */
  struct fs_node *nodes;
  struct fs_block *blocks;
  uint32_t node_count, parameter_count, block_count, loop_count;
  fs_vec(struct fs_edge) edges;
  uint32_t *buckets, bucket_mask; /* a hash table of nodes and then blocks, numbered from 1 */
  int64_t size_cost;
  bool exact;                       /* this body is the one that runs */
  bool address_taken, calls_setjmp; /* the latter also stands for whatever else returns twice */

  /* Later stages fill in the rest. It is kept here since a clone has no unit to index a table by.
   */
  fs_vec(struct fs_cell) cells; /* those worth following */
  fs_vec(struct fs_wanted {
    fs_id slot;
    uint8_t want;
  }) wanted;                          /* the slots of other kinds that are worth knowing */
  fs_calls calls;                     /* its direct calls */
  fs_vec(struct fs_region *) regions; /* those that may get a guard */
  uint64_t region_refusals; /* why other parts of it may not: a bit for each enum fs_reason */

  struct fs_walk *generic; /* its walk with nothing assumed */

  /* Caches, each private to one file. */
  struct fs_effects *effects; /* prove/effects.c */
  struct fs_kills *kills;     /* prove/effects.c: by node */
  struct fs_map results; /* prove/walk.c: request -> the constant that it returns, plus 1; or 0 */
  struct fs_map uses;    /* hints/secrets.c: slot -> what the function does with it */
  struct fs_map escapes; /* facts/unshared.c: node -> whether a pointer to its object may be kept */
};

struct fs_body *fs_index(struct fs_program *program, struct fs_arena *arena, LLVMValueRef function);

/* Both give FS_NONE for anything that is not in the body. */
fs_id fs_node_of(const struct fs_body *body, LLVMValueRef value);
fs_id fs_block_of(const struct fs_body *body, LLVMBasicBlockRef block);

/* Visits the nodes of the instructions, and not those of the parameters. */
#define fs_each_node(node, body)                                                                   \
  for (struct fs_node * (node) = (body)->nodes + (body)->parameter_count;                          \
       (node) < (body)->nodes + (body)->node_count; (node)++)
#define fs_each_edge(edge, block)                                                                  \
  for (fs_id edge = (block)->first_edge; (edge) < (block)->end_edge; (edge)++)

#define fs_each_predecessor(from, body, block)                                                     \
  for (fs_id i_ = 0, from;                                                                         \
       i_ < (body)->blocks[block].incoming.count &&                                                \
       ((from) = (body)->edges.at[(body)->blocks[block].incoming.at[i_]].from, true);              \
       i_++)

static inline struct fs_unit *fs_body_unit(const struct fs_body *body) {
  return body->program->graph.units.at[body->unit];
}
static inline bool fs_is_call(const struct fs_node *node) {
  return node->opcode == LLVMCall || node->opcode == LLVMInvoke;
}
static inline const struct fs_library_function *fs_library_of(const struct fs_node *node) {
  return &fs_library[node->library];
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

bool fs_never_ran(const struct fs_body *body);                   /* by a profile */
bool fs_dominates(const struct fs_body *body, fs_id a, fs_id b); /* blocks */
bool fs_in_loop(const struct fs_body *body, fs_id block, fs_id header);
/* The same for a node, which may be FS_NONE. */
bool fs_is_inside(const struct fs_body *body, fs_id node, fs_id header);
/* The block after a loop's last latch. All of the loop but its inner loops lies before it. */
fs_id fs_loop_end(const struct fs_body *body, fs_id header);
/* Whether it calls something other than an intrinsic or inline assembly. */
bool fs_is_real_call(const struct fs_node *node);
/* Whether computing it again from the same operands must give the same value. */
bool fs_is_repeatable(const struct fs_node *node);
bool fs_is_null_test(const struct fs_node *node); /* of the pointer in its first operand */
bool fs_is_division(const struct fs_node *node);
/* The operand that gives the length of a copy, fill or comparison of memory, or FS_NONE. */
fs_id fs_length_operand(const struct fs_node *node);
bool fs_is_plain_access(const struct fs_node *node); /* a load or store, not volatile or atomic */
/* The node's alias tag, if that can be trusted throughout the body; else null. */
LLVMValueRef fs_tag_of(const struct fs_body *body, const struct fs_node *node);
LLVMValueRef *fs_node_values(const struct fs_body *body, struct fs_arena *arena); /* by node */

/* ---- evaluate.c ----
 * The value of an instruction, or of a small expression, once some operands are constants. */

/* A pure node's value given `operands`, which are null where unknown: a constant, an existing value
 * that it equals, or null. */
LLVMValueRef fs_fold_node(const struct fs_body *body, const struct fs_node *node,
                          LLVMValueRef *operands);

/* An operand's constant, folded from what `known` gives for nodes; or null. It is for guesses,
 * where a whole walk would cost too much. */
LLVMValueRef fs_evaluate(const struct fs_body *body, const struct fs_node *user, uint32_t operand,
                         LLVMValueRef (*known)(const void *context, fs_id node),
                         const void *context);

/* What a load at an offset from a constant address always gives, or null. Outside the object it is
 * null: the address may have been tested for, and belong to a neighbour. */
LLVMValueRef fs_load_constant(const struct fs_program *program, LLVMValueRef pointer,
                              int64_t offset, LLVMTypeRef type);
/* The bytes from an address to the end of the constant byte array that holds it, or null. */
const char *fs_constant_bytes(const struct fs_program *program, LLVMValueRef pointer,
                              size_t *length);

#endif
