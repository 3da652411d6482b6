/* The bytes of whole object files, with their sections placed one after another as a linker would.
 * Both functions return -1 if there is no object to measure. */
#ifndef FUNCSPEC_SIZE_OBJECT_SIZE_H
#define FUNCSPEC_SIZE_OBJECT_SIZE_H

#include <llvm-c/TargetMachine.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

int64_t fs_object_bytes(const char *bytes, size_t size);
/* Compiles a copy of the module. This also counts the PLT entries that it needs. */
int64_t fs_module_bytes(LLVMModuleRef module, LLVMTargetMachineRef machine);

LLVM_C_EXTERN_C_END
#endif
