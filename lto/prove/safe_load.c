#include "lto/prove/memory.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/ir/slots.h"
#include "lto/legal/legal.h"

struct extent {
  LLVMValueRef base;
  int64_t offset, bytes;
};

static unsigned align_at(unsigned alignment, int64_t distance) {
  uint64_t both = alignment | (uint64_t)distance;
  return alignment ? (unsigned)(both & -both) : 0;
}

/* An access proves its own bytes readable. If its address is in bounds, the base is in the same
 * object, and so is everything between the two. */
static unsigned alignment_proved_by(const struct fs_body *body, const struct fs_node *node,
                                    struct extent cell) {
  if (!fs_is_plain_access(node))
    return 0;
  struct fs_llvm_address address =
      fs_llvm_address(body->program->llvm, fs_accessed_pointer(node->value));
  int64_t end = address.offset + fs_bytes_of(body->program, fs_accessed_type(node->value));
  int64_t begin = address.in_bounds ? fs_min(address.offset, 0) : address.offset;
  if (address.base != cell.base || cell.offset < begin || cell.offset + cell.bytes > end)
    return 0;
  return align_at(LLVMGetAlignment(node->value), cell.offset - address.offset);
}

/* The slot that a guard at `start` tests for a value: the value itself, or the cell that it is
 * loaded from before anything is written. */
static fs_id slot_giving(const struct fs_body *body, fs_id start, fs_id id) {
  if (id < start)
    return id;
  if (!body->nodes[id].cell || body->nodes[id].block != body->nodes[start].block)
    return FS_NONE;
  for (fs_id between = start; between < id; between++)
    if (body->nodes[between].writes)
      return FS_NONE;
  return fs_cell_slot(body->nodes[id].cell - 1U, false);
}

bool fs_is_harmless(const struct fs_program *program, LLVMValueRef function) {
  return !fs_is_unvouched(program, function) && fs_has(function, "willreturn") &&
         fs_has(function, "nounwind") && fs_llvm_only_reads(function);
}

static bool is_harmless_call(const struct fs_body *body, fs_id start, const struct fs_node *call,
                             const fs_binding *binding) {
  fs_id target = call->operands[fs_callee_operand(call)];
  fs_id slot = target == FS_NONE ? FS_NONE : slot_giving(body, start, target);
  LLVMValueRef callee = target == FS_NONE ? LLVMGetCalledValue(call->value) : NULL;
  if (slot != FS_NONE && !binding)
    return true;
  if (slot != FS_NONE)
    callee = fs_bound_to(body->program, *binding, slot);
  return callee && LLVMIsAFunction(callee) && fs_is_harmless(body->program, callee);
}

/* Looks for an access that must follow, with nothing before it that could map the memory. */
static unsigned search_forward(const struct fs_body *body, fs_id start, struct extent cell,
                               const fs_binding *binding) {
  fs_id id = start;
  for (int steps = 0; steps < FS_MOST_SCANNED; steps++) {
    const struct fs_node *node = &body->nodes[id];
    const struct fs_block *block = &body->blocks[node->block];
    unsigned alignment = alignment_proved_by(body, node, cell);
    if (alignment || node->value == cell.base)
      return alignment;
    bool harmless = fs_is_real_call(node) ? is_harmless_call(body, start, node, binding)
                                          : fs_llvm_goes_on(node->value) &&
                                                (fs_is_plain_access(node) || !node->writes ||
                                                 LLVMIsAIntrinsicInst(node->value));
    if (!harmless || (id + 1 == block->end && block->end_edge - block->first_edge != 1))
      return 0;
    fs_id next =
        id + 1 < block->end ? id + 1 : body->blocks[body->edges.at[block->first_edge].to].first;
    if (next <= id) /* in the next iteration, the tested values may differ */
      return 0;
    id = next;
  }
  return 0;
}

static unsigned alignment_on_entry(const struct fs_body *body, struct extent cell) {
  fs_id parameter = fs_node_of(body, cell.base);
  LLVMAttributeRef bytes = parameter < body->parameter_count
                               ? fs_attribute(body->function, parameter + 1, "dereferenceable")
                               : NULL;
  if (!bytes || cell.offset < 0 ||
      (uint64_t)(cell.offset + cell.bytes) > LLVMGetEnumAttributeValue(bytes))
    return 0;
  LLVMAttributeRef alignment = fs_attribute(body->function, parameter + 1, "align");
  return align_at(alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1, cell.offset);
}

static bool may_free(const struct fs_program *program, LLVMValueRef instruction) {
  if (!fs_callee_of(instruction) && !LLVMIsACallBrInst(instruction))
    return fs_llvm_is_atomic(instruction); /* another thread may free what this one has released */
  if (fs_is_unvouched(program, instruction))
    return true;
  return !fs_llvm_only_reads(instruction) &&
         !(fs_has(instruction, "nofree") &&
           (fs_has(instruction, "nosync") || LLVMIsAIntrinsicInst(instruction)));
}

/* Looks for an access on every path that leads here, with nothing after it that could free. */
static unsigned search_backward(const struct fs_body *body, fs_id start, struct extent cell,
                                struct fs_arena *scratch) {
  struct stretch {
    fs_id block, end;
  };
  fs_vec(struct stretch) pending = {0};
  struct fs_map seen = {0};
  unsigned least = UINT32_MAX;
  int steps = 0;
  fs_push(scratch, pending, {body->nodes[start].block, start});
  while (pending.count && least) {
    struct stretch stretch = fs_pop(pending);
    const struct fs_block *block = &body->blocks[stretch.block];
    unsigned alignment = 0;
    for (fs_id id = stretch.end; !alignment && id-- > block->first;) {
      const struct fs_node *node = &body->nodes[id];
      if (++steps > FS_MOST_SCANNED || node->value == cell.base ||
          may_free(body->program, node->value))
        return 0;
      alignment = alignment_proved_by(body, node, cell);
    }
    if (alignment || !stretch.block) {
      alignment = alignment ? alignment : alignment_on_entry(body, cell);
      least = fs_min(least, alignment);
      continue;
    }
    fs_each_predecessor (from, body, stretch.block)
      if (fs_set_add(scratch, &seen, from))
        fs_push(scratch, pending, {from, body->blocks[from].end});
  }
  return least == UINT32_MAX ? 0 : least;
}

/* A global or a stack slot is readable anywhere; a `dereferenceable` argument only on entry. */
static unsigned alignment_of_object(const struct fs_body *body, struct extent cell) {
  if (cell.offset < 0 || !(LLVMIsAGlobalVariable(cell.base) || LLVMIsAAllocaInst(cell.base)))
    return 0;
  struct fs_llvm_extent object = fs_llvm_readable(body->program->llvm, cell.base);
  return (uint64_t)(cell.offset + cell.bytes) <= object.bytes
             ? align_at(object.alignment, cell.offset)
             : 0;
}

unsigned fs_safe_alignment(const struct fs_body *body, fs_id start, const struct fs_cell *cell,
                           const fs_binding *binding) {
  struct extent extent = {cell->base, cell->offset, fs_bytes_of(body->program, cell->type)};
  fs_scratch(scratch);
  unsigned alignment = alignment_of_object(body, extent);
  if (!alignment)
    alignment = search_backward(body, start, extent, &scratch);
  return alignment ? alignment : search_forward(body, start, extent, binding);
}
