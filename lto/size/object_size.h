/* The bytes of whole object files, with their sections placed one after another as a linker would.
 */
#ifndef FUNCSPEC_SIZE_OBJECT_SIZE_H
#define FUNCSPEC_SIZE_OBJECT_SIZE_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

struct fs_layout {
  int64_t end, alignment; /* the largest so far */
};

/* Adds the object's code at the end. False if it is no object. */
bool fs_place_object(struct fs_layout *layout, const char *bytes, size_t size);
/* Compiles a copy of the module, or returns -1. This also counts the PLT entries that it needs. */
int64_t fs_module_bytes(LLVMModuleRef module, LLVMTargetMachineRef machine);

LLVM_C_EXTERN_C_END
#endif
