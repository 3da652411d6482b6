/* What an object file holds of machine code, read back from the file itself. */
#ifndef FUNCSPEC_BRIDGE_OBJECT_CODE_H
#define FUNCSPEC_BRIDGE_OBJECT_CODE_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_code_reader {
  void *context;
  /* Each executable section, in the file's order. */
  void (*section)(void *context, uint64_t bytes, uint64_t alignment);
  /* Each call or jump to a symbol that the linker may send through a PLT. May be null. */
  void (*call)(void *context, const char *symbol, size_t length);
};

/* Compiles a copy of the module, and keeps its diagnostics from the user. False if that fails. */
bool fs_llvm_read_compiled(LLVMModuleRef module, LLVMTargetMachineRef machine,
                           bool (*prepare)(LLVMModuleRef,
                                           LLVMTargetMachineRef), /* edits the copy */
                           struct fs_code_reader reader);

#ifdef __cplusplus
}
#endif
#endif
