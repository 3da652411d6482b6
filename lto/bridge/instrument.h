/* What instrumenting needs and llvm-c lacks. */
#ifndef FUNCSPEC_BRIDGE_INSTRUMENT_H
#define FUNCSPEC_BRIDGE_INSTRUMENT_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of a constant array or vector of numbers. */
const char *fs_edit_raw_data(LLVMValueRef constant, size_t *length);

/* The first instruction that is no phi and no landing pad. */
LLVMValueRef fs_edit_block_start(LLVMBasicBlockRef block);

/* Moves the fixed stack slots to the top of the function, and returns what follows them. */
LLVMValueRef fs_edit_gather_allocas(LLVMValueRef function);

/* Puts one new block on all the edges from `terminator` to that successor, and returns it. */
LLVMBasicBlockRef fs_edit_split_edge(LLVMValueRef terminator, unsigned successor);

/* Makes `if (condition) {}`, and returns the instruction that ends its body. */
LLVMValueRef fs_edit_add_branch(LLVMValueRef condition, LLVMValueRef before, bool likely);

/* Erases the module's flags and other named metadata. */
void fs_edit_drop_named_metadata(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
