/* Small questions about one LLVM value, which need no index of the program. */
#ifndef FUNCSPEC_IR_VALUES_H
#define FUNCSPEC_IR_VALUES_H

#include "lto/core/base.h"

#include <llvm-c/Core.h>

typedef fs_vec(LLVMValueRef) fs_values;

/* Marks an exported function that this file's own calls always reach; see legal/exports.h. */
#define FS_BOUND_WITHIN "funcspec-bound-within"

/* LLVM's own specializer names its copy of a function with this, and a number. */
#define FS_LLVM_COPY_INFIX ".specialized."

#define fs_each_instruction(instruction, block)                                                    \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); (instruction);                   \
       (instruction) = LLVMGetNextInstruction(instruction))
#define fs_each_block(block, function)                                                             \
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); (block);                        \
       (block) = LLVMGetNextBasicBlock(block))
#define fs_each_use(use, value)                                                                    \
  for (LLVMUseRef use = LLVMGetFirstUse(value); (use); (use) = LLVMGetNextUse(use))

const char *fs_name(LLVMValueRef value);
LLVMValueRef fs_function_of(LLVMValueRef instruction);
/* A call has its callee's attributes too. Null if there is none of that name. */
LLVMAttributeRef fs_attribute(LLVMValueRef function_or_call, unsigned index, const char *name);
void fs_add_attribute(LLVMValueRef function, unsigned index, const char *name); /* with no value */
void fs_set_attribute(LLVMValueRef function, const char *name, const char *value);
bool fs_has(LLVMValueRef function_or_call, const char *attribute);
bool fs_has_fast_math(LLVMValueRef instruction);
/* A sanitizer has instrumented it. Its library calls are checked in the sanitizer's run-time, and
 * any code that replaced one now would go unchecked. */
bool fs_is_sanitized(LLVMValueRef function);
bool fs_is_local(LLVMValueRef global);
bool fs_is_exact(LLVMValueRef function); /* this body is the one that runs */
/* Whether the program has a body for it, and yet another may run. */
bool fs_may_be_replaced(LLVMValueRef function);
bool fs_is_address_taken(LLVMValueRef function); /* by anything but a call to it */
bool fs_is_pointer(LLVMValueRef value);
bool fs_is_scalar(LLVMTypeRef type);             /* of a kind that a guard can test */
bool fs_is_vector_of_numbers(LLVMTypeRef type);  /* with a fixed number of lanes */
LLVMTypeKind fs_kind_of_lanes(LLVMTypeRef type); /* of a vector's elements, or else of the type */
bool fs_holds_floats(LLVMTypeRef type);          /* a float, or a vector of them */
bool fs_holds_only_numbers(LLVMTypeRef type);    /* an integer, a float, or a vector of either */
/* Whether the callee's name, an intrinsic's overload included, starts with `prefix`. */
bool fs_calls_named(LLVMValueRef instruction, const char *prefix);

#endif
