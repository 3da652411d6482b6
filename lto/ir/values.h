/* Small questions about one LLVM value, which need no index of the program. */
#ifndef FUNCSPEC_IR_VALUES_H
#define FUNCSPEC_IR_VALUES_H

#include "lto/core/base.h"

#include <llvm-c/Core.h>

typedef fs_vec(LLVMValueRef) fs_values;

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
bool fs_has(LLVMValueRef function_or_call, const char *attribute);
bool fs_has_fast_math(LLVMValueRef instruction);
bool fs_is_local(LLVMValueRef global);
bool fs_is_exact(LLVMValueRef function); /* this body is the one that runs */
bool fs_is_pointer(LLVMValueRef value);
bool fs_is_scalar(LLVMTypeRef type);          /* of a kind that a slot can have */
bool fs_holds_only_numbers(LLVMTypeRef type); /* an integer, a float, or a vector of either */
/* Whether the callee's name, an intrinsic's overload included, starts with `prefix`. */
bool fs_calls_named(LLVMValueRef instruction, const char *prefix);
/* The alias tag, if it means the same in every function; else null. Fortran's hold in one call. */
LLVMValueRef fs_portable_tag(LLVMValueRef tag);

#endif
