/* How the run-time calls the kernel on each processor. data/bare.h says why it does. */
#ifndef FUNCSPEC_PROFILE_KERNEL_H
#define FUNCSPEC_PROFILE_KERNEL_H

#include <llvm-c/Types.h>
#include <stdbool.h>

bool fs_can_call_kernel(const char *triple);
/* Gives FS_KERNEL_SYMBOL its body, for such a target. */
void fs_define_kernel_call(LLVMModuleRef runtime, const char *triple);

#endif
