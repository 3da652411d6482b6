/* A trial sees the program's variables only as declarations. In the whole program, LLVM knows that
 * no pointer can reach a static variable whose address is never taken. */
#ifndef FUNCSPEC_EDIT_VARIABLES_H
#define FUNCSPEC_EDIT_VARIABLES_H

#include "lto/ir/body.h"
#include "lto/ir/program.h"

/* Gives the clone's accesses to such variables an alias scope that no other access overlaps. */
void fs_separate_variables(struct fs_program *program, LLVMValueRef clone);

#endif
