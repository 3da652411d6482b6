/* Editing a function in place: its control flow, its calls and the marks on its loops. */
#ifndef FUNCSPEC_BRIDGE_EDIT_H
#define FUNCSPEC_BRIDGE_EDIT_H

#include "lto/bridge/analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gives a call its callee's convention, and the attributes of its result and parameters. */
void fs_llvm_agree_with_callee(LLVMValueRef call);

struct fs_llvm_exit {
  LLVMValueRef terminator;
  unsigned successor;
};
/* Returns the new block, which starts at `instruction`. The old one is left with no terminator. */
LLVMBasicBlockRef fs_llvm_split_block(LLVMValueRef instruction);
LLVMBasicBlockRef fs_llvm_split_edge(struct fs_llvm_exit edge);
/* Gives each use of `value` whichever of it and `others` was computed last. */
void fs_llvm_merge(LLVMValueRef value, LLVMValueRef *others, unsigned count);
/* Tests each of some values of a function where it is defined. What follows uses its constant, and
 * a value that differs goes on in a cold copy of all that follows. */
void fs_llvm_fork(LLVMValueRef *values, LLVMValueRef *constants, unsigned count);
/* Takes the paths from some blocks of an innermost loop out of it. They go on in a copy of the rest
 * of the iteration, and then enter the loop again from a new loop around it. */
void fs_llvm_lift_paths(LLVMBasicBlockRef header_handle, LLVMBasicBlockRef *start_handles,
                        unsigned count);
/* Returns a copy of an indirect call, which runs in its place when the callee is `target`. */
LLVMValueRef fs_llvm_version_call(LLVMValueRef call, LLVMValueRef target);
/* Tells alias analysis that none of some loads and stores overlaps any of the others. */
void fs_llvm_separate(LLVMValueRef *some, unsigned count, LLVMValueRef *others,
                      unsigned other_count);
void fs_llvm_drop_lifetime(LLVMValueRef alloca);
void fs_llvm_drop_unreachable(LLVMValueRef function);
bool fs_llvm_is_unused(LLVMValueRef global); /* by anything but dead constants */
void fs_llvm_drop_body(LLVMValueRef function);
/* Whether the callee's code could be compiled for the caller's target features and options. */
bool fs_llvm_can_hold(struct fs_llvm *llvm, LLVMValueRef caller, LLVMValueRef callee);
/* Inlines the call if LLVM's inliner would at -O3. Unless `folding`, each constant argument passes
 * through a `freeze`, so that the copied code is not yet folded on it. */
bool fs_llvm_inline(struct fs_llvm *llvm, LLVMValueRef call, bool folding);
/* Puts copies of the first iterations of a loop before it. Returns whether it could. */
bool fs_llvm_peel(struct fs_llvm *llvm, LLVMBasicBlockRef header, unsigned trips);
bool fs_llvm_loop_has(LLVMValueRef latch_branch, const char *property);
unsigned fs_llvm_loop_property_count(LLVMValueRef latch_branch);
void fs_llvm_loop_add(LLVMValueRef latch_branch, const char *property);
void fs_llvm_loop_drop(LLVMValueRef latch_branch, const char *property);

#ifdef __cplusplus
}
#endif
#endif
