#include "lto/ir/slots.h"

#include "lto/bridge/values.h"

/* Below the kind, an id holds `a` itself, or with this bit the number of an interned pair. */
enum { PAIR = 1 << (FS_KIND_SHIFT - 1) };

fs_id fs_slot_id(struct fs_program *program, struct fs_slot slot) {
  fs_id pair[] = {slot.a, slot.b};
  bool plain = slot.a < PAIR && slot.b == FS_NONE;
  return (fs_id)slot.kind << FS_KIND_SHIFT |
         (plain ? slot.a
                : PAIR | fs_intern(&program->arena, &program->slot_pairs, pair, sizeof pair));
}

struct fs_slot fs_slot_at(const struct fs_program *program, fs_id slot) {
  fs_id index = slot & (PAIR - 1);
  const fs_id *pair = slot & PAIR ? program->slot_pairs.keys.at[index].data : NULL;
  return (struct fs_slot){fs_slot_kind(slot), pair ? pair[0] : index, pair ? pair[1] : FS_NONE};
}

const struct fs_cell *fs_slot_cell(const struct fs_body *body, fs_id slot) {
  bool cell = fs_slot_kind(slot) == FS_CELL || fs_slot_kind(slot) == FS_FIXED_CELL;
  return cell ? &body->cells.at[slot & (PAIR - 1)] : NULL;
}

const struct fs_cell *fs_cell_behind(const struct fs_body *body, fs_id slot) {
  if (fs_slot_kind(slot) != FS_VALUE)
    return fs_slot_cell(body, slot);
  return body->nodes[slot].cell ? &body->cells.at[body->nodes[slot].cell - 1] : NULL;
}

fs_id fs_slot_node(const struct fs_body *body, fs_id slot) {
  const struct fs_cell *cell = fs_slot_cell(body, slot);
  return cell ? fs_node_of(body, cell->base) : fs_slot_at(body->program, slot).a;
}

LLVMTypeRef fs_slot_type(const struct fs_body *body, fs_id slot) {
  if (fs_slot_cell(body, slot))
    return fs_slot_cell(body, slot)->type;
  return fs_slot_kind(slot) == FS_VALUE ? LLVMTypeOf(body->nodes[slot].value)
                                        : LLVMInt1TypeInContext(body->program->context);
}

LLVMValueRef fs_bound_to(const struct fs_program *program, fs_binding binding, fs_id slot) {
  fs_each (fact, binding)
    if (fact->slot == slot)
      return program->constants.at[fact->value];
  return NULL;
}

bool fs_binds_kind(fs_binding binding, enum fs_kind kind) {
  fs_each_of_kind (fact, binding, kind)
    return true;
  return false;
}

struct fs_fact fs_holding(struct fs_program *program, fs_id slot) {
  LLVMValueRef truth = LLVMConstAllOnes(LLVMInt1TypeInContext(program->context));
  return (struct fs_fact){slot, fs_constant_id(program, truth)};
}

fs_id fs_find_cell(const struct fs_body *body, struct fs_cell key) {
  for (fs_id id = 0; id < body->cells.count; id++) {
    const struct fs_cell *cell = &body->cells.at[id];
    if (cell->base == key.base && cell->offset == key.offset && cell->type == key.type &&
        cell->tag == key.tag)
      return id;
  }
  return FS_NONE;
}

struct fs_cell fs_cell_at_call(const struct fs_body *caller, LLVMValueRef call,
                               const struct fs_body *callee, struct fs_cell cell) {
  fs_id base = fs_node_of(callee, cell.base);
  if (base < callee->parameter_count) {
    struct fs_llvm_address address =
        fs_llvm_address(caller->program->llvm, LLVMGetOperand(call, base));
    cell.base = address.base;
    cell.offset += address.offset;
  } else if (base != FS_NONE) {
    cell.base = NULL;
  }
  cell.tag = fs_portable_tag(cell.tag);
  cell.hops++;
  return cell;
}
