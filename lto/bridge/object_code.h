/* What an object file holds of machine code, read back from the file itself. */
#ifndef FUNCSPEC_BRIDGE_OBJECT_CODE_H
#define FUNCSPEC_BRIDGE_OBJECT_CODE_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

struct fs_llvm_relocation {
  uint64_t type;       /* ELF's */
  bool is_call;        /* or a jump: the linker may send it through a PLT */
  const char *symbol;  /* null if it is local to the object */
  LLVMValueRef global; /* the program's, if that symbol has one and the IR is at hand */
};

struct fs_llvm_code_reader {
  void *context;
  /* Each executable section that is not empty, in the file's order, and each relocation in them. */
  void (*section)(void *context, int64_t bytes, int64_t alignment);
  void (*relocation)(void *context, struct fs_llvm_relocation relocation);
};

/* False if the bytes are no object file. */
bool fs_llvm_read_object(const char *bytes, size_t size, struct fs_llvm_code_reader reader);
/* Compiles a copy of the module, which `prepare` edits first. False if that fails. */
bool fs_llvm_read_compiled(LLVMModuleRef module, LLVMTargetMachineRef machine,
                           bool (*prepare)(LLVMModuleRef, LLVMTargetMachineRef),
                           struct fs_llvm_code_reader reader);

LLVM_C_EXTERN_C_END
#endif
