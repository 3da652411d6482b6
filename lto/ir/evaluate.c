#include "lto/ir/body.h"

#include "lto/bridge/values.h"
#include "lto/core/tuning.h"

LLVMValueRef fs_fold_node(const struct fs_body *body, const struct fs_node *node,
                          LLVMValueRef *operands) {
  bool all_known = true;
  for (uint32_t i = 0; i < node->operand_count; i++)
    all_known &= operands[i] != NULL;
  if (all_known)
    return fs_llvm_fold(body->program->llvm, node->value, operands);
  /* Under fast-math rules, LLVM could give a value that the unspecialized code does not compute. */
  bool simple = LLVMIsABinaryOperator(node->value) || node->opcode == LLVMICmp ||
                node->opcode == LLVMSelect || node->opcode == LLVMGetElementPtr;
  return simple && !fs_has_fast_math(node->value)
             ? fs_llvm_simplify(body->program->llvm, node->value, operands)
             : NULL;
}

struct evaluation {
  const struct fs_body *body;
  LLVMValueRef (*known)(const void *context, fs_id node);
  const void *context;
  int steps_left;
};

static LLVMValueRef evaluate(struct evaluation *evaluation, const struct fs_node *user,
                             uint32_t operand) {
  fs_id id = user->operands[operand];
  if (id == FS_NONE)
    return LLVMIsAConstant(LLVMGetOperand(user->value, operand));
  const struct fs_node *node = &evaluation->body->nodes[id];
  LLVMValueRef known = evaluation->known(evaluation->context, id);
  if (known || !node->pure || evaluation->steps_left-- <= 0)
    return known;
  LLVMValueRef operands[node->operand_count + 1];
  for (uint32_t i = 0; i < node->operand_count; i++)
    operands[i] = evaluate(evaluation, node, i);
  LLVMValueRef folded = fs_fold_node(evaluation->body, node, operands);
  return folded ? LLVMIsAConstant(folded) : NULL;
}

LLVMValueRef fs_evaluate(const struct fs_body *body, const struct fs_node *user, uint32_t operand,
                         LLVMValueRef (*known)(const void *context, fs_id node),
                         const void *context) {
  return evaluate(&(struct evaluation){body, known, context, FS_MOST_EXPRESSION_DEPTH}, user,
                  operand);
}

LLVMValueRef fs_load_constant(const struct fs_program *program, LLVMValueRef pointer,
                              int64_t offset, LLVMTypeRef type) {
  struct fs_llvm_address address = fs_llvm_address(program->llvm, pointer);
  int64_t start = address.offset + offset;
  bool inside = LLVMIsAGlobalVariable(address.base) && start >= 0 &&
                start + fs_bytes_of(program, type) <=
                    fs_bytes_of(program, LLVMGlobalGetValueType(address.base));
  return inside ? fs_llvm_load(program->llvm, pointer, offset, type) : NULL;
}

const char *fs_constant_bytes(const struct fs_program *program, LLVMValueRef pointer,
                              size_t *length) {
  if (!fs_load_constant(program, pointer, 0, LLVMInt8TypeInContext(program->context)))
    return NULL;
  struct fs_llvm_address address = fs_llvm_address(program->llvm, pointer);
  uint64_t offset = (uint64_t)address.offset;
  LLVMValueRef part = LLVMGetInitializer(address.base);
  while (part && (LLVMIsAConstantStruct(part) || LLVMIsAConstantArray(part))) {
    LLVMTypeRef type = LLVMTypeOf(part);
    uint64_t stride = LLVMIsAConstantArray(part)
                          ? LLVMABISizeOfType(program->layout, LLVMGetElementType(type))
                          : 0;
    unsigned index =
        stride ? (unsigned)(offset / stride) : LLVMElementAtOffset(program->layout, type, offset);
    offset -= stride ? index * stride : LLVMOffsetOfElement(program->layout, type, index);
    part = LLVMGetAggregateElement(part, index);
  }
  if (!part || !LLVMIsAConstantDataArray(part) || !LLVMIsConstantString(part))
    return NULL;
  const char *bytes = LLVMGetAsString(part, length);
  if (offset >= *length)
    return NULL;
  *length -= offset;
  return bytes + offset;
}
