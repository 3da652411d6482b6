/* Folding: the value of an instruction, or of a small expression, once some operands are constants.
 */
#ifndef FUNCSPEC_IR_EVALUATE_H
#define FUNCSPEC_IR_EVALUATE_H

#include "lto/ir/body.h"

/* A pure node's value given `operands`, which are null where unknown: a constant, an existing value
 * that it equals, or null. */
LLVMValueRef fs_fold_node(const struct fs_body *body, const struct fs_node *node,
                          LLVMValueRef *operands);

/* An operand's constant, folded from what `known` gives for nodes; or null. It is for guesses,
 * where a whole walk would cost too much. */
LLVMValueRef fs_evaluate(const struct fs_body *body, const struct fs_node *user, uint32_t operand,
                         LLVMValueRef (*known)(const void *context, fs_id node),
                         const void *context);

/* What a load at an offset from a constant address always gives, or null. Outside the object it is
 * null: the address may have been tested for, and belong to a neighbour. */
LLVMValueRef fs_load_constant(const struct fs_program *program, LLVMValueRef pointer,
                              int64_t offset, LLVMTypeRef type);
/* The bytes from a constant address to the end of the constant array of bytes around it, or null.
 */
const char *fs_constant_bytes(const struct fs_program *program, LLVMValueRef pointer,
                              size_t *length);

#endif
