/* A slot is what a fact is about, and a fact says that its slot equals a constant. A slot is a kind
 * and up to two numbers. The selector sees it as one integer, which sorts by kind. */
#ifndef FUNCSPEC_IR_SLOTS_H
#define FUNCSPEC_IR_SLOTS_H

#include "lto/ir/body.h"

/* One row for each file of facts/. A guard tests its facts in this order, and a trial applies them
 * so: those that edit instructions come before those that move them. */
// clang-format off
#define FS_KINDS(X) \
  X(FS_VALUE, fs_value_kind) \
  X(FS_LATE_CHECK, fs_late_check_kind) \
  X(FS_CELL, fs_cell_kind) \
  X(FS_FIXED_CELL, fs_fixed_cell_kind) \
  X(FS_NOT_NULL, fs_not_null_kind) \
  X(FS_UNSHARED, fs_unshared_kind) \
  X(FS_OUTCOME, fs_outcome_kind) \
  X(FS_BOUND, fs_bound_kind) \
  X(FS_MULTIPLE, fs_multiple_kind) \
  X(FS_SAME, fs_same_kind) \
  X(FS_IN_RANGE, fs_in_range_kind) \
  X(FS_APART, fs_apart_kind) \
  X(FS_DIVISOR, fs_divisor_kind) \
  X(FS_RARE_CALL, fs_rare_call_kind) \
  X(FS_TABLE, fs_table_kind) \
  X(FS_CPU, fs_cpu_kind)
// clang-format on
#define FS_KIND_NAME(name, table) name,
enum fs_kind { FS_KINDS(FS_KIND_NAME) FS_KIND_COUNT };

struct fs_slot {
  enum fs_kind kind;
  fs_id a; /* the node that it is about, or FS_NONE; for the two kinds of cell, the cell */
  fs_id b; /* whatever else the kind needs, or FS_NONE */
};

/* The slot of a node's value has the node's own number. */
fs_id fs_slot_id(struct fs_program *program, struct fs_slot slot);
struct fs_slot fs_slot_at(const struct fs_program *program, fs_id slot);

enum { FS_KIND_SHIFT = 27 };
static inline enum fs_kind fs_slot_kind(fs_id slot) {
  return (enum fs_kind)(slot >> FS_KIND_SHIFT);
}
/* Visits the items of a binding or a list of wants whose slots are of one kind. */
#define fs_each_of_kind(item, vec, kind)                                                           \
  fs_each (item, vec)                                                                              \
    if (fs_slot_kind((item)->slot) == (kind))

/* A cell is a scalar in memory, as it is on entry. A fixed cell keeps that value throughout. */
static inline fs_id fs_cell_slot(fs_id cell, bool fixed) {
  return (fs_id)(fixed ? FS_FIXED_CELL : FS_CELL) << FS_KIND_SHIFT | cell;
}
const struct fs_cell *fs_slot_cell(const struct fs_body *body, fs_id slot); /* or null */
/* The cell that a slot is, or is loaded from; or null. */
const struct fs_cell *fs_cell_behind(const struct fs_body *body, fs_id slot);
/* The node that the slot is about, or that its cell is an offset from; or FS_NONE. */
fs_id fs_slot_node(const struct fs_body *body, fs_id slot);
/* The type of the slot's value. A slot that is neither a value nor a cell is true or false. */
LLVMTypeRef fs_slot_type(const struct fs_body *body, fs_id slot);
fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key); /* or FS_NONE */
/* A callee's cell as its caller names it. The base is null if the caller cannot. */
struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell);

/* The constant that the binding gives the slot, or null. */
LLVMValueRef fs_bound_to(const struct fs_program *program, fs_binding binding, fs_id slot);
bool fs_binds_kind(fs_binding binding, enum fs_kind kind);
/* The fact that a condition holds. */
struct fs_fact fs_holding(struct fs_program *program, fs_id slot);

#endif
