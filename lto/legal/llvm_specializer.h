/* LLVM's own specializer runs as in a stock link, except where it is known to break the program: it
 * copies a function that another definition may replace, and assembly that defines a symbol. It
 * leaves alone what is optimized for size, so such functions have that attribute while it runs. */
#ifndef FUNCSPEC_LEGAL_LLVM_SPECIALIZER_H
#define FUNCSPEC_LEGAL_LLVM_SPECIALIZER_H

#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN

struct fs_restraint {
  LLVMModuleRef module; /* the module whose functions are marked for now, or null */
};

/* Call this before each pass. `pass` is its class name, or its name in a pipeline's text. `module`
 * may be null for a pass that runs on less than a module. */
void fs_restrain_llvm_specializer(struct fs_restraint *restraint, const char *pass,
                                  LLVMModuleRef module);

LLVM_C_EXTERN_C_END
#endif
