/* Whole-program value sets: which few constants a value is likely to hold.
 *
 * It is an inclusion-based points-to analysis whose sets hold numbers as well as addresses. A set
 * that outgrows a small limit stops growing, so each constraint fires a bounded number of times
 * and the work is linear in the program. It is unsound on purpose: its answers are only hints for
 * guards. Each constant remembers its origin, so that those set together can be kept together. */
#ifndef FUNCSPEC_CORE_VALUE_SETS_H
#define FUNCSPEC_CORE_VALUE_SETS_H

#include "lto/core/base.h"

struct fs_item {
  int64_t number; /* a value's bits, sign-extended, or an offset into the object */
  fs_id object;   /* FS_NONE for a number */
  fs_id origin;
  uint32_t bytes; /* its width */
  uint32_t steps; /* operations since the literal */
};

enum fs_set_flag {
  FS_FROM_OUTSIDE = 1, /* input or native code reaches it too */
  FS_VARIES = 2,       /* it is a counter, or has too many values */
  FS_STEPS = 4,        /* an address with more offsets into its object than are kept */
  FS_HIDDEN = 8,       /* it came through a volatile load or assembly, so it must not be guessed */
  FS_MAY_BE_DATA = 16, /* whatever its items say, the program may compute it from its data */
  FS_FROM_OPTION = 32, /* it is a real number that was read from text */
};

enum fs_operation {
  FS_COPY,
  FS_ADD,
  FS_SUBTRACT,
  FS_MULTIPLY,
  FS_DIVIDE,
  FS_REMAINDER,
  FS_AND,
  FS_OR,
  FS_XOR,
  FS_SHIFT_LEFT,
  FS_SHIFT_RIGHT,
  FS_LEAST,
  FS_GREATEST,
  FS_RESIZE,
  FS_ZERO_EXTEND,
  FS_OFFSET,    /* adds an offset to an address; a variable index gives every row */
  FS_FIRST_ROW, /* FS_OFFSET, but only a constant table's first row: FS_INDEX adds the rest */
  FS_INDEX,     /* the rows of a constant table that the other operand names */
  FS_END,       /* FS_INDEX into any object, which gives the end of a buffer */
  FS_LOAD,
  FS_STORE,
  FS_COPY_MEMORY,
  FS_FILL, /* writes data that is not followed, anywhere in the objects at the address */
  FS_CALL,
};

struct fs_rule {
  enum fs_operation operation;
  fs_id result;   /* FS_STORE: the value; FS_NONE for FS_COPY_MEMORY */
  fs_id input;    /* the address, for memory; the callee; the destination of FS_COPY_MEMORY */
  fs_id other;    /* a second operand or the source; for a field, its node by type; or FS_NONE */
  int64_t offset; /* added to the address */
  int64_t bytes;  /* the width of the result; the length copied; the stride of a variable index */
  uint32_t rows;  /* FS_OFFSET: the variable index's bound, or 0 */
  fs_ids arguments;
};

struct fs_object {
  int64_t bytes; /* 0 if unknown */
  bool opaque;   /* it holds data that the analysis was not given */
  bool filled;   /* by FS_FILL */
  bool function;
  bool constant;
  fs_id first_parameter, parameter_count; /* nodes; the result follows them; FS_NONE if native */
  fs_vec(struct fs_sets_cell {
    int64_t offset;
    fs_id node;
  }) cells;
  fs_vec(struct fs_sets_copy {
    int64_t offset, bytes, shift;
    fs_id to;
  }) copies;
};

struct fs_sets_node {
  fs_ids items;
  fs_id last_reader; /* the last of its readers, which form a ring; or FS_NONE */
  uint8_t flags, flags_passed, items_passed;
  bool queued;
};

/* A rule or a copy that receives a node's items. Most are copies, which need no fs_rule. */
struct fs_sets_reader {
  unsigned target : 27; /* a rule, or the node to copy to */
  unsigned is_rule : 1;
  unsigned bytes : 4; /* the width of the items to copy, or 0 for all */
  fs_id link;         /* the next reader in the ring; before it joins one, the node to copy from */
};

struct fs_sets {
  struct fs_arena arena, scratch; /* solving frees the scratch, and keeps only nodes and items */
  fs_vec(struct fs_sets_node) nodes;
  fs_vec(struct fs_object *) objects;
  fs_vec(struct fs_rule *) rules;
  fs_vec(struct fs_item) items;
  struct fs_map item_ids, cells;
  fs_vec(struct fs_sets_reader) readers, new_readers;
  fs_vec(fs_id *) outgrown[9]; /* arrays that sets have outgrown, by log2 of their size */
  fs_ids queue;
};

fs_id fs_sets_node(struct fs_sets *sets);
/* Makes two nodes that stand for one field in every object of its type, for accesses whose address
 * is unknown. The first takes every store, and the second only those through unknown addresses. */
fs_id fs_sets_field(struct fs_sets *sets);
fs_id fs_sets_object(struct fs_sets *sets, struct fs_object object);
fs_id fs_sets_cell(struct fs_sets *sets, fs_id id, int64_t offset); /* FS_NONE past the limit */
void fs_sets_add(struct fs_sets *sets, fs_id node, struct fs_item item);
void fs_sets_flag(struct fs_sets *sets, fs_id node, unsigned flags);
void fs_sets_rule(struct fs_sets *sets, struct fs_rule rule);
void fs_sets_copy(struct fs_sets *sets, fs_id to, fs_id from);
void fs_sets_solve(struct fs_sets *sets);

static inline struct fs_item fs_sets_item(const struct fs_sets *sets, fs_id item) {
  return sets->items.at[item];
}

#endif
