/* Bytes of machine code. */
#ifndef FUNCSPEC_SIZE_CODE_SIZE_H
#define FUNCSPEC_SIZE_CODE_SIZE_H

#include "lto/ir/program.h"
#include "lto/size/object_size.h"

/* ---- padding.c ----
 * The bytes between functions. Where all have one alignment, each takes a whole number of those
 * units, and only the last has no padding after it. A function with another alignment breaks that:
 * a small change before it may move it, and all that follows, by a whole unit of its own. */

struct fs_padding {
  int64_t unit;           /* added code is rounded up to a multiple of this */
  bool uneven;            /* alignments differ, so removed code is rounded down */
  int64_t reserved_bytes; /* for the padding of the last function, and of a few odd ones */
};

struct fs_padding fs_plan_padding(const struct fs_program *program, int64_t budget_bytes);

/* ---- code_size.c ----
 * Bytes of machine code, from the target's code generator. */

/* Machine instructions in a block, or on the way from one block to another. */
typedef fs_vec(struct fs_machine_piece {
  LLVMBasicBlockRef from, to;
  struct fs_llvm_work work;
}) fs_machine_code;

struct fs_code_size {
  bool compiled;       /* if not, the rest is zero */
  bool uneven;         /* what follows it may have another alignment, and move by any change */
  int64_t bytes;       /* the most that it can take in the program, with its alignment */
  int64_t least_bytes; /* if the rest of the program and the linker shorten all that they can */
  int64_t frame_bytes; /* of its stack frame, less what it allocates as it runs */
  fs_machine_code code;
  struct fs_table imports; /* the functions that it names and another file may define */
  struct fs_table calls;   /* the symbols that it may call through a PLT */
};

/* Compiles one function alone. */
struct fs_code_size fs_code_size(struct fs_program *program, struct fs_padding padding,
                                 LLVMValueRef function);
/* The most that the program can grow by when a function changes. */
int64_t fs_growth_between(struct fs_code_size before, struct fs_code_size after);

#endif
