/* A module's symbols as LLVM's assembler sees them. */
#ifndef FUNCSPEC_BRIDGE_ASSEMBLER_H
#define FUNCSPEC_BRIDGE_ASSEMBLER_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct fs_llvm_assembled {
  const char *name;
  size_t length;
  bool defined, global, weak, versioned;
};

/* Assembles what the module has at file scope, and reports each symbol at least once. */
void fs_llvm_assemble(LLVMModuleRef module, void (*found)(void *context, struct fs_llvm_assembled),
                      void *context);

/* The global that assembly means by a name, or null. */
LLVMValueRef fs_llvm_assembly_global(LLVMModuleRef module, const char *name, size_t length);

#ifdef __cplusplus
}
#endif
#endif
