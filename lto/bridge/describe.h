/* What users read: source names, and LLVM's optimization remarks. */
#ifndef FUNCSPEC_BRIDGE_DESCRIBE_H
#define FUNCSPEC_BRIDGE_DESCRIBE_H

#include "lto/bridge/analysis.h"

LLVM_C_EXTERN_C_BEGIN

/* A variable, a field or an element, as the debug information has it. */
struct fs_llvm_named {
  LLVMMetadataRef type; /* null if there is no such thing */
  const char *name;     /* empty for an element or a base class */
  int64_t index;        /* of an element; else -1 */
  int64_t offset;       /* the rest of the offset asked for, or where a split global starts */
  bool in_memory;       /* the value is the variable's address */
  /* LLVM has shrunk a global that takes two values to a flag, which is set if it holds this one. */
  bool is_flag;
  int64_t flagged_value;
};
/* The variable behind an argument, an instruction or a global. */
struct fs_llvm_named fs_llvm_variable(LLVMValueRef value);
/* The object that lies `offset` bytes past where a pointer or a reference leads. */
struct fs_llvm_named fs_llvm_pointee(LLVMMetadataRef pointer_type, int64_t offset);
/* The one field or element that holds the byte at `offset`. */
struct fs_llvm_named fs_llvm_part(LLVMMetadataRef type, int64_t offset);
/* Visits the symbol, or else the name, of each function that has been inlined into `function`. */
void fs_llvm_each_inlined(LLVMValueRef function, void (*visit)(void *context, const char *name),
                          void *context);
void fs_llvm_remark(LLVMValueRef function, LLVMValueRef instruction, bool passed, const char *name,
                    const char *text);
bool fs_llvm_wants_remarks(LLVMModuleRef module);
/* These return a message to free with LLVMDisposeMessage. */
char *fs_llvm_demangle(const char *symbol);
char *fs_llvm_valid_utf8(const char *text);

LLVM_C_EXTERN_C_END
#endif
