#include "lto/hints/allocators.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"

#include <string.h>

/* Whether the function returns a pointer, or an address inside the pointer's object. */
enum returned { NOT_RETURNED, RETURNED_INSIDE, RETURNED_ITSELF };

static void mark_returned(const struct fs_body *body, fs_id id, enum returned how,
                          enum returned *returned) {
  for (; id != FS_NONE && returned[id] < how; id = body->nodes[id].operands[0]) {
    const struct fs_node *node = &body->nodes[id];
    returned[id] = how;
    for (uint32_t i = 1;
         (node->opcode == LLVMPHI || node->opcode == LLVMSelect) && i < node->operand_count; i++)
      mark_returned(body, node->operands[i], how, returned);
    if (node->opcode == LLVMGetElementPtr)
      how = RETURNED_INSIDE;
    else if (node->opcode != LLVMPHI)
      break;
  }
}

/* Whether the node stores a field of the result, or hands the result to the program. A plain number
 * stored in a block that the result lies inside of is the allocator's own header. */
static bool fills_result(const struct fs_body *body, const struct fs_node *node,
                         const enum returned *returned) {
  if (node->opcode == LLVMStore) {
    fs_id object = fs_node_of(body, fs_llvm_object(LLVMGetOperand(node->value, 1)));
    LLVMValueRef tag = fs_tag_of(body, node);
    bool plain = tag && !fs_llvm_tag_is_field(tag);
    return object != FS_NONE && returned[object] >= (plain ? RETURNED_ITSELF : RETURNED_INSIDE);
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
  enum returned *returned = fs_new(arena, enum returned, body->node_count);
  for (fs_id block = 0; block < body->block_count; block++)
    if (fs_terminator(body, block)->opcode == LLVMRet)
      mark_returned(body, fs_terminator(body, block)->operands[0], RETURNED_ITSELF, returned);
  for (fs_id id = 0; id < body->node_count; id++)
    if (id < body->parameter_count ? returned[id] != NOT_RETURNED
                                   : fills_result(body, &body->nodes[id], returned))
      return false;
  return true;
}
