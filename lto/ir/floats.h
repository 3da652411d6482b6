/* Which operations on floats have one right result. For the others, LLVM may give other bits than
 * the machine does once it knows an operand: it folds sin by the compiler's own library, turns pow
 * into a product, rounds a * b + c once, and has fmax return either of two zeros. */
#ifndef FUNCSPEC_IR_FLOATS_H
#define FUNCSPEC_IR_FLOATS_H

#include "lto/ir/values.h"

/* Whether a function or an intrinsic computes on floats, and is not known to have one result. */
bool fs_is_inexact(LLVMValueRef function);
/* Whether it is a call of such a function, and has no fast-math flag that accepts other bits. */
bool fs_is_inexact_call(LLVMValueRef instruction);
/* Whether it is a call of fmin or fmax, in any of their forms. */
bool fs_may_give_either_zero(LLVMValueRef instruction);
/* Whether it is arithmetic on floats that no fast-math flag lets LLVM reorder. */
bool fs_is_ordered_arithmetic(LLVMValueRef instruction);
/* Whether the instruction has this fast-math flag. */
bool fs_allows(LLVMValueRef instruction, LLVMFastMathFlags flag);

#endif
