/* Editing a function in place: its control flow, its calls and the marks on its loops. */
#ifndef FUNCSPEC_BRIDGE_EDIT_H
#define FUNCSPEC_BRIDGE_EDIT_H

#include "lto/bridge/analysis.h"

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

LLVM_C_EXTERN_C_BEGIN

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
/* Takes the paths from some blocks of a loop nest out of it. They go on in a copy of the rest of
 * the iteration, and then enter the nest again from a new loop around it. */
void fs_llvm_lift_paths(LLVMBasicBlockRef header_handle, LLVMBasicBlockRef *start_handles,
                        unsigned count);
/* The vectorizer weighs a scalar remainder loop as if it always left by its latch. Once rare paths
 * are lifted out, leaving by the latch is rare, so this moves the weight to the other exits. */
void fs_llvm_reweigh_remainders(struct fs_llvm *llvm, LLVMValueRef function);
/* Keeps in a register each variable that a loop with no call stores to on only some paths. The
 * loop's exits store it, and only if the loop would have. */
void fs_llvm_sink_stores(struct fs_llvm *llvm, LLVMValueRef function);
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
/* Inlines each call of a finished function, whatever it costs. Its alias tags are left behind,
 * since they may hold for only one call. False if LLVM cannot inline one. */
bool fs_llvm_inline_all(LLVMValueRef caller, LLVMValueRef callee);
/* Puts copies of the first iterations of a loop before it. Returns whether it could. */
bool fs_llvm_peel(struct fs_llvm *llvm, LLVMBasicBlockRef header, unsigned trips);
bool fs_llvm_loop_has(LLVMValueRef latch_branch, const char *property);
unsigned fs_llvm_loop_property_count(LLVMValueRef latch_branch);
void fs_llvm_loop_add(LLVMValueRef latch_branch, const char *property);
void fs_llvm_loop_drop(LLVMValueRef latch_branch, const char *property);

/* ---- clone.cpp ----
 * Copying functions, and parts of them, to new functions. */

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

/* ---- reroll.cpp ----
 * Undoes the unrolling of a loop, so that the vectorizer meets it as the source had it. */

#define FS_LLVM_REROLL "funcspec.reroll"
/* Rerolls each loop that has that property, if it is one block of several copies of one iteration.
 * It then does the same operations in the same order. Drops the property from every loop. */
void fs_llvm_reroll(struct fs_llvm *llvm, LLVMValueRef function);

/* ---- instrument.cpp ----
 * What instrumenting needs and llvm-c lacks. */

/* The bytes of a constant array or vector of numbers. */
const char *fs_llvm_raw_data(LLVMValueRef constant, size_t *length);

/* The first instruction that is no phi and no landing pad. */
LLVMValueRef fs_llvm_block_start(LLVMBasicBlockRef block);

/* Moves the fixed stack slots to the top of the function, and returns what follows them. */
LLVMValueRef fs_llvm_gather_allocas(LLVMValueRef function);

/* Puts one new block on all the edges from `terminator` to that successor, and returns it. */
LLVMBasicBlockRef fs_llvm_split_edges(LLVMValueRef terminator, unsigned successor);

/* Makes `if (condition) {}`, and returns the instruction that ends its body. */
LLVMValueRef fs_llvm_add_branch(LLVMValueRef condition, LLVMValueRef before, bool likely);

/* Erases the module's flags and other named metadata. */
void fs_llvm_drop_named_metadata(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
