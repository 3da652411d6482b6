/* A function is optimized and compiled in a scratch module, where the rest of the program is only
 * declared. No pass can then touch anything else, and the function comes out at the size that it
 * will have in the program. */
#ifndef FUNCSPEC_BRIDGE_TRIAL_COMPILE_H
#define FUNCSPEC_BRIDGE_TRIAL_COMPILE_H

#include "lto/bridge/analysis.h"
#include "lto/bridge/object_code.h"

LLVM_C_EXTERN_C_BEGIN

/* Runs LLVM's -O3 function and loop passes on this function alone. First `vet` may edit the
 * declaration that stands for each function that it names. */
void fs_llvm_optimize(struct fs_llvm *llvm, LLVMValueRef function,
                      void (*vet)(void *context, LLVMValueRef stand_in, LLVMValueRef real),
                      void *context);

/* Vectorizes and unrolls a deferred function, with the passes that it was kept from. */
void fs_llvm_finish(struct fs_llvm *llvm, LLVMValueRef function);
/* As fs_llvm_finish, but on a copy, which is added to the module. */
LLVMValueRef fs_llvm_finished_copy(struct fs_llvm *llvm, LLVMValueRef function);

/* Receives the machine instructions of a block, or of the edge from one block to another. */
typedef void (*fs_llvm_count_reader)(void *context, LLVMBasicBlockRef from, LLVMBasicBlockRef to,
                                     struct fs_llvm_work work);
/* Generates the machine code of one function, as it will be once it is finished. `expand`, unless
 * null, makes the last changes, to a copy. `read_count` gets the context of `reader`. False if the
 * code generator fails or warns. */
bool fs_llvm_compile(struct fs_llvm *llvm, LLVMValueRef function, void (*expand)(LLVMValueRef copy),
                     struct fs_llvm_code_reader reader, fs_llvm_count_reader read_count,
                     int64_t *frame_bytes);

struct fs_llvm_target {
  enum { FS_LLVM_X86, FS_LLVM_ARM, FS_LLVM_AARCH64, FS_LLVM_RISCV, FS_LLVM_OTHER } family;
  bool hosted;       /* it has an operating system */
  bool aggressive;   /* code is generated at -O3 */
  bool outlines;     /* the machine outliner runs on `minsize` functions */
  bool may_fuse;     /* no option forbids it to fuse a multiplication and an addition */
  bool fuses_freely; /* an option lets it fuse any */
};
struct fs_llvm_target fs_llvm_target(struct fs_llvm *llvm);
struct fs_llvm_alignment {
  uint64_t function, loop; /* in bytes */
};
struct fs_llvm_alignment fs_llvm_alignment(struct fs_llvm *llvm, LLVMValueRef function);
bool fs_llvm_has_feature(struct fs_llvm *llvm, LLVMValueRef function, const char *feature);

LLVM_C_EXTERN_C_END
#endif
