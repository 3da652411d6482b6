/* How the run-time calls the kernel on each processor. data/system.h says why it does. */
#ifndef FUNCSPEC_PROFILE_KERNEL_H
#define FUNCSPEC_PROFILE_KERNEL_H

#include "lto/profile/data/runtime.h"

#include <llvm-c/Types.h>

/* Null unless the run-time supports the module's target. */
const struct fs_kernel_numbers *fs_kernel_numbers(LLVMModuleRef module);
/* Gives FS_KERNEL_SYMBOL its body, in a module of such a target. */
void fs_define_kernel_call(LLVMModuleRef runtime);

#endif
