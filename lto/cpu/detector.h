/* What a guard asks of the CPU is one bit of a byte, which a constructor sets. Until then it
 * names no CPU, so code that runs earlier, such as an ifunc resolver, takes the baseline. */
#ifndef FUNCSPEC_CPU_DETECTOR_H
#define FUNCSPEC_CPU_DETECTOR_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

/* It has a bit for each enum fs_cpu. */
#define FS_CPU_BYTE "funcspec.cpus"

/* Defines the byte and its constructor, if the module uses the byte. Returns whether it does. */
bool fs_add_detector(LLVMModuleRef module);
/* The same alone, in a new module, to be measured. It is hardened like `host`, which has a guard.
 */
LLVMModuleRef fs_detector_for(LLVMValueRef host);
/* What it may add to a program beyond that module's code. */
int64_t fs_detector_extra_bytes(LLVMModuleRef module);

#endif
