/* Dominators, loops, branch probabilities, trip counts and the target's costs.
 *
 * The bridge is what the engine needs of LLVM and llvm-c lacks. It answers questions and carries
 * out orders: it holds no policy and no threshold. */
#ifndef FUNCSPEC_BRIDGE_ANALYSIS_H
#define FUNCSPEC_BRIDGE_ANALYSIS_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

struct fs_llvm;
struct fs_llvm_policy {
  unsigned most_analysed; /* functions whose analyses stay cached */
  unsigned most_revealed; /* entries of a constant table that is copied into a trial */
  /* Whether a loop with this select must not be unswitched. `invariant` tells whether the select's
   * condition is loop-invariant. */
  bool (*bars_unswitching)(LLVMValueRef select, bool invariant);
  /* Edits the declaration that stands for a callee while fs_llvm_finish runs. */
  void (*vet_for_finishing)(LLVMValueRef stand_in);
  void (*after_finishing)(LLVMValueRef function); /* may edit what the passes have made */
};

struct fs_llvm *fs_llvm_open(LLVMModuleRef module, LLVMTargetMachineRef machine,
                             struct fs_llvm_policy policy);
void fs_llvm_close(struct fs_llvm *llvm);
/* Drops what is cached about a function, before it changes or goes. */
void fs_llvm_forget(struct fs_llvm *llvm, LLVMValueRef function);

struct fs_llvm_block {
  LLVMBasicBlockRef block, dominator;
  LLVMBasicBlockRef loop, outer_loop; /* the headers of its two innermost loops, or null */
};
/* Lists the reachable blocks in reverse post-order, and returns how many there are. */
uint32_t fs_llvm_blocks(LLVMValueRef function, struct fs_llvm_block *blocks);
double fs_llvm_probability(struct fs_llvm *llvm, LLVMBasicBlockRef from, unsigned successor);
bool fs_llvm_is_address_taken(LLVMBasicBlockRef block);
/* Where a branch or a switch goes when its condition is the constant. */
LLVMBasicBlockRef fs_llvm_successor_for(LLVMValueRef terminator, LLVMValueRef constant);
bool fs_llvm_entry_count(LLVMValueRef function, double *count);

struct fs_llvm_trips {
  bool counted;         /* some expression bounds the iterations */
  uint64_t known, most; /* its value, and its limit on any input; 0 if unknown */
};
/* `constant_of`, which may be null, gives the constant that a value is assumed to be, or null. */
struct fs_llvm_trips fs_llvm_trips(struct fs_llvm *llvm, LLVMBasicBlockRef header,
                                   LLVMValueRef (*constant_of)(const void *, LLVMValueRef),
                                   const void *context);

/* A piece of machine code, by the target's scheduling model. */
struct fs_llvm_work {
  unsigned instructions;
  double busiest_cycles; /* how long it occupies the execution units that it uses most */
};

/* In the target's units, where a simple instruction is 1. */
unsigned fs_llvm_size_cost(struct fs_llvm *llvm, LLVMValueRef instruction);
unsigned fs_llvm_speed_cost(struct fs_llvm *llvm, LLVMValueRef instruction);

/* ---- call_targets.cpp ----
 * The targets of indirect calls, as clang's -fprofile-use records them in the bitcode. */

struct fs_call_targets;
struct fs_call_targets *fs_call_targets_open(LLVMModuleRef module);
void fs_call_targets_close(struct fs_call_targets *names);

struct fs_call_target {
  LLVMValueRef function;
  double share; /* of the call's runs */
};
/* Lists up to `most` of the call's recorded targets that the module has, and returns how many. */
unsigned fs_call_targets_of(struct fs_call_targets *names, LLVMValueRef call,
                            struct fs_call_target *targets, unsigned most);

LLVM_C_EXTERN_C_END

#endif
