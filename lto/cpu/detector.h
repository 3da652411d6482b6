/* What a guard asks of the CPU is one bit of a byte, which a constructor sets. Until then it
 * names no CPU, so code that runs earlier, such as an ifunc resolver, takes the baseline. */
#ifndef FUNCSPEC_CPU_DETECTOR_H
#define FUNCSPEC_CPU_DETECTOR_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

/* The name of that byte, which has a bit for each enum fs_cpu. */
#define FS_CPU_BYTE "funcspec.cpus"

/* Defines the byte and its constructor, if the module uses the byte. Returns whether it does. */
bool fs_add_detector(LLVMModuleRef module);
/* A new module with only the detector, to be measured. It is hardened like the function `host`. */
LLVMModuleRef fs_detector_for(LLVMValueRef host);
/* The bytes that the detector may add to a program, beyond the code of fs_detector_for's module. */
int64_t fs_detector_extra_bytes(LLVMModuleRef module);

#endif
