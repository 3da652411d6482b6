/* Wrappers of malloc, and pools. The value sets take each call to one for an object of its own, or
 * the fields of all the program's objects would run together. */
#include "lto/ir/hints.h"

#include <string.h>

/* Marks the pointers that the function may return, or returns an address inside of. */
static void mark_returned(const struct fs_body *body, fs_id id, bool *returned) {
  for (; id != FS_NONE && !returned[id]; id = body->nodes[id].operands[0]) {
    const struct fs_node *node = &body->nodes[id];
    returned[id] = true;
    for (uint32_t i = 1;
         (node->opcode == LLVMPHI || node->opcode == LLVMSelect) && i < node->operand_count; i++)
      if (node->operands[i] != FS_NONE)
        mark_returned(body, node->operands[i], returned);
    if (node->opcode != LLVMPHI && node->opcode != LLVMGetElementPtr)
      break;
  }
}

/* Whether the node stores a field of the result, or hands the result to the program. */
static bool fills_result(const struct fs_body *body, const struct fs_node *node,
                         const bool *returned) {
  if (node->opcode == LLVMStore) {
    fs_id object = fs_node_of(body, fs_llvm_object(LLVMGetOperand(node->value, 1)));
    LLVMValueRef tag = fs_tag_of(body, node);
    return object != FS_NONE && returned[object] && (!tag || fs_llvm_tag_is_field(tag));
  }
  bool fills = fs_is_call(node) && (LLVMIsAMemCpyInst(node->value) ||
                                    fs_body_of(body->program, LLVMGetCalledValue(node->value)));
  for (uint32_t i = 0; fills && i < node->operand_count; i++)
    if (node->operands[i] != FS_NONE && returned[node->operands[i]])
      return true;
  return false;
}

bool fs_only_allocates(const struct fs_body *body, struct fs_arena *arena) {
  if (LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(body->function))) !=
          LLVMPointerTypeKind ||
      body->size_cost > FS_MOST_ALLOCATOR_COST ||
      !(fs_attribute(body->function, LLVMAttributeReturnIndex, "noalias") ||
        strcasestr(fs_name(body->function), "alloc")))
    return false;
  bool *returned = fs_new(arena, bool, body->node_count);
  for (fs_id block = 0; block < body->block_count; block++)
    if (fs_terminator(body, block)->opcode == LLVMRet)
      mark_returned(body, fs_terminator(body, block)->operands[0], returned);
  for (fs_id id = 0; id < body->node_count; id++)
    if (id < body->parameter_count ? returned[id] : fills_result(body, &body->nodes[id], returned))
      return false;
  return true;
}
