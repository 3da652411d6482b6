#include "lto/prove/walk.h"

#include "lto/core/tuning.h"

#include <string.h>

unsigned fs_string_operands(const struct fs_body *body, const struct fs_node *node) {
  const struct fs_library_function *function = fs_library_of(node);
  bool stays = node->opcode != LLVMCall || (function->string_use == FS_STRING_SEARCHED &&
                                            !fs_is_only_tested_for_zero(node->value));
  return !function->string_operands || stays || fs_is_sanitized(body->function)
             ? 0
             : function->string_operands;
}

/* Cuts the bytes of the rest of an object down to those that the call reads. */
static bool delimit(const struct fs_walk *walk, const struct fs_node *node,
                    struct fs_string_call *call) {
  bool counted = LLVMGetNumArgOperands(node->value) == 3;
  LLVMValueRef count = counted ? fs_operand(walk, node, 2) : NULL;
  if (counted && !(count && LLVMIsAConstantInt(count)))
    return false;
  size_t room = fs_min(call->length, FS_MOST_TABLE_BYTES),
         most = counted ? LLVMConstIntGetZExtValue(count) : SIZE_MAX;
  if (counted && call->use == FS_STRING_SEARCHED) {
    call->length = most;
    return most <= room;
  }
  size_t length = strnlen(call->bytes, room);
  call->length = fs_min(length + (call->use == FS_STRING_SEARCHED), most);
  return length < room &&
         (call->use != FS_STRING_COMPARED || call->length <= FS_SHORT_STRING_BYTES);
}

struct fs_string_call fs_string_call(const struct fs_walk *walk, const struct fs_node *node) {
  bool bound = false;
  for (unsigned i = 0; fs_is_call(node) && i < fs_min(node->operand_count - 1, 2); i++)
    bound |= fs_is_bound(walk, node, i);
  unsigned operands = bound ? fs_string_operands(walk->body, node) : 0;
  for (unsigned i = 0; operands >> i; i++) {
    if (!(operands >> i & 1) || !fs_is_bound(walk, node, i))
      continue;
    struct fs_string_call call = {fs_library_of(node)->string_use, .operand = i};
    call.bytes = fs_constant_bytes(walk->body->program, fs_operand(walk, node, i), &call.length);
    if (call.bytes && delimit(walk, node, &call))
      return call;
  }
  return (struct fs_string_call){FS_STRING_UNUSED, .bytes = NULL};
}
