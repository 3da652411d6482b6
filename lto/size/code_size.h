/* The bytes of one function, from the target's code generator. A function that is added counts at
 * the most that it can take in the program, and one that is removed at the least. */
#ifndef FUNCSPEC_CLONE_CODE_SIZE_H
#define FUNCSPEC_CLONE_CODE_SIZE_H

#include "lto/size/padding.h"

/* Machine instructions in a block, or on the way from one block to another. */
typedef fs_vec(struct fs_machine_piece {
  LLVMBasicBlockRef from, to;
  unsigned instructions;
}) fs_machine_code;

struct fs_code_size {
  int64_t bytes;       /* alignment included; -1 if it does not compile */
  int64_t least_bytes; /* if the rest of the program and the linker shorten all that they can */
  int64_t frame_bytes; /* of its stack frame, less what it allocates as it runs */
  fs_machine_code code;
};

/* A function that is being compiled, perhaps on another thread. All zero is none. */
struct fs_sizing {
  struct fs_llvm_compilation *compilation;
  bool least_size; /* it has `minsize` */
};
struct fs_sizing fs_begin_sizing(const struct fs_program *program, LLVMValueRef function);
/* The same, as if each of its `nomerge` calls went to another function. */
struct fs_sizing fs_begin_parted_sizing(const struct fs_program *program, LLVMValueRef function);

/* Ends the sizing. `needs`, which may be null, hears of each symbol that the code wants from a
 * library. */
struct fs_code_size fs_code_size(struct fs_program *program, struct fs_padding padding,
                                 struct fs_sizing *sizing,
                                 void (*needs)(void *context, const char *symbol), void *context);

#endif
