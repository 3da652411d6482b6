/* Folds one small expression under assumptions, where a whole walk would cost too much. */
#include "lto/core/tuning.h"
#include "lto/ir/body.h"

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
  LLVMValueRef folded = fs_llvm_fold(evaluation->body->program->llvm, node->value, operands);
  return folded ? LLVMIsAConstant(folded) : NULL;
}

LLVMValueRef fs_evaluate(const struct fs_body *body, const struct fs_node *user, uint32_t operand,
                         LLVMValueRef (*known)(const void *context, fs_id node),
                         const void *context) {
  return evaluate(&(struct evaluation){body, known, context, FS_MOST_EXPRESSION_DEPTH}, user,
                  operand);
}
