/* Copying functions, and parts of them, to new functions. */
#ifndef FUNCSPEC_BRIDGE_CLONE_H
#define FUNCSPEC_BRIDGE_CLONE_H

#include "lto/bridge/edit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arguments and instructions of a function. A copy replaces each by its counterpart, or null. */
struct fs_llvm_values {
  LLVMValueRef *at;
  size_t count;
};

/* A local copy in the same module, with a debug subprogram of its own. */
LLVMValueRef fs_llvm_clone(LLVMValueRef function, struct fs_llvm_values values);

/* A given constant arrives through a `freeze`, so that its uses can be told from literals. */
struct fs_llvm_input {
  LLVMValueRef value;
  enum { FS_LLVM_PASS, FS_LLVM_REDO, FS_LLVM_GIVEN } how;
  LLVMValueRef inner; /* its stand-in: the constant for FS_LLVM_GIVEN, else filled in */
};

struct fs_llvm_region {
  LLVMValueRef start;
  struct fs_llvm_input *inputs; /* operands before their users */
  struct fs_llvm_exit *exits;
  LLVMValueRef *outputs;
  unsigned input_count, exit_count, output_count;
  double entries; /* per entry of its function */
};
/* Copies what `start` reaches, short of the exits, to a function of the passed inputs. It returns
 * the exit's number and the outputs or, if there is no exit, what the original returns. */
LLVMValueRef fs_llvm_outline(struct fs_llvm_region region, struct fs_llvm_values values);

/* A copy that shares the original's metadata, fit only to be edited, measured and deleted. Each
 * of `values`, its arguments or instructions, is replaced by its counterpart. */
LLVMValueRef fs_llvm_draft(LLVMValueRef function, LLVMValueRef *values, size_t count);

/* Moves the body and its debug information to a new local function, whose name has the suffix. */
LLVMValueRef fs_llvm_move_body(LLVMValueRef function, const char *suffix);

#ifdef __cplusplus
}
#endif
#endif
