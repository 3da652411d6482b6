/* Bytes of machine code, from the target's code generator. */
#ifndef FUNCSPEC_SIZE_CODE_SIZE_H
#define FUNCSPEC_SIZE_CODE_SIZE_H

#include "lto/size/object_size.h"
#include "lto/size/padding.h"

/* Machine instructions in a block, or on the way from one block to another. */
typedef fs_vec(struct fs_machine_piece {
  LLVMBasicBlockRef from, to;
  struct fs_llvm_work work;
}) fs_machine_code;

struct fs_code_size {
  bool compiled;       /* if not, the rest is zero */
  int64_t bytes;       /* the most that it can take in the program, with its alignment */
  int64_t least_bytes; /* if the rest of the program and the linker shorten all that they can */
  int64_t frame_bytes; /* of its stack frame, less what it allocates as it runs */
  fs_machine_code code;
  struct fs_table imports; /* the functions that it names and another file may define */
};

/* Compiles one function alone. */
struct fs_code_size fs_code_size(struct fs_program *program, struct fs_padding padding,
                                 LLVMValueRef function);

#endif
