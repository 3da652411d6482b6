#include "lto/prove/strings.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"
#include "lto/ir/evaluate.h"

#include <string.h>

static const struct function {
  const char *symbol;
  enum fs_string_use use;
  unsigned operands;
} functions[] = {
    {"strlen", FS_STRING_MEASURED, 1},  {"strchr", FS_STRING_SEARCHED, 1},
    {"strrchr", FS_STRING_SEARCHED, 1}, {"memchr", FS_STRING_SEARCHED, 1},
    {"strspn", FS_STRING_SPANNED, 2},   {"strcmp", FS_STRING_COMPARED, 3},
    {"strncmp", FS_STRING_COMPARED, 3}, {"strcpy", FS_STRING_COPIED, 2},
    {"stpcpy", FS_STRING_COPIED, 2},
};

static const struct function *function_of(const struct fs_body *body, const struct fs_node *node) {
  LLVMValueRef callee =
      node->opcode == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(node->value)) : NULL;
  if (!callee || !LLVMIsDeclaration(callee))
    return NULL;
  const char *symbol = fs_name(callee);
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (!strcmp(symbol, functions[i].symbol) && !fs_has(callee, FS_UNSEEN_BODY) &&
        fs_llvm_is_library_call(body->program->llvm, node->value))
      return fs_is_sanitized(body->function) ? NULL : &functions[i];
  return NULL;
}

static bool is_only_tested_for_null(LLVMValueRef call) {
  fs_each_use (use, call) {
    LLVMValueRef test = LLVMIsAICmpInst(LLVMGetUser(use));
    if (!test || LLVMGetICmpPredicate(test) > LLVMIntNE || !LLVMIsNull(LLVMGetOperand(test, 1)))
      return false;
  }
  return true;
}

unsigned fs_string_operands(const struct fs_body *body, const struct fs_node *node) {
  const struct function *function = function_of(body, node);
  if (!function || (function->use == FS_STRING_SEARCHED && !is_only_tested_for_null(node->value)))
    return 0;
  return function->operands;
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
    struct fs_string_call call = {function_of(walk->body, node)->use, .operand = i};
    call.bytes = fs_constant_bytes(walk->body->program, fs_operand(walk, node, i), &call.length);
    if (call.bytes && delimit(walk, node, &call))
      return call;
  }
  return (struct fs_string_call){FS_STRING_UNUSED, .bytes = NULL};
}
