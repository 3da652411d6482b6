/* Slots and cells. A slot is something that a fact can be about. A cell is a scalar in memory,
 * which a caller and a callee name by different pointers. */
#ifndef FUNCSPEC_IR_CELLS_H
#define FUNCSPEC_IR_CELLS_H

#include "lto/ir/body.h"

/* The slot that says which CPU the code runs on. It is the same in every unit, and comes last. */
#define FS_CPU_SLOT (FS_NONE - 1)

/* Two slots for each of the first parameters say what a caller has proved of a pointer: that it is
 * not null, and that it is *unshared*, the callee's only way to its object. Their constant is true.
 */
enum {
  FS_MOST_POINTER_SLOTS = 64,
  FS_FIRST_NOT_NULL_SLOT = 1 << 30,
  FS_FIRST_UNSHARED_SLOT = FS_FIRST_NOT_NULL_SLOT + FS_MOST_POINTER_SLOTS,
};

/* Any other slot is a node, or a cell as it is on entry. A frozen cell keeps that value throughout.
 */
static inline fs_id fs_cell_slot(const struct fs_body *body, fs_id cell, bool frozen) {
  return body->node_count + 2 * cell + frozen;
}
static inline const struct fs_cell *fs_slot_cell(const struct fs_body *body, fs_id slot) {
  return slot < body->node_count || slot >= FS_FIRST_NOT_NULL_SLOT
             ? NULL
             : &body->cells.at[(slot - body->node_count) / 2];
}
/* The cell that a slot is, or is loaded from; or null. */
static inline const struct fs_cell *fs_cell_behind(const struct fs_body *body, fs_id slot) {
  if (slot >= body->node_count)
    return fs_slot_cell(body, slot);
  return body->nodes[slot].cell ? &body->cells.at[body->nodes[slot].cell - 1] : NULL;
}
static inline bool fs_slot_is_frozen(const struct fs_body *body, fs_id slot) {
  return fs_slot_cell(body, slot) && (slot - body->node_count) % 2;
}

fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key); /* or FS_NONE */
/* A callee's cell as its caller names it. The base is null if the caller cannot. */
struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell);

#endif
