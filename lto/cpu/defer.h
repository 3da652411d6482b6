/* A loop that has been vectorized for the baseline cannot be widened for another CPU. So the
 * compiler marks the loops that it could vectorize, and their functions pass by the vectorizers and
 * the unroller until the engine has run. Every other function is compiled as it would be without
 * the plugin. */
#ifndef FUNCSPEC_CPU_DEFER_H
#define FUNCSPEC_CPU_DEFER_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

struct fs_deferral {
  unsigned cpus;  /* from fs_cpus_to_defer_for */
  bool fast_math; /* cpu-math=fast */
};
/* In the compiler, before its vectorizer. Returns false, and marks nothing, if none of the CPUs is
 * of the module's architecture. */
bool fs_defer_loops(LLVMModuleRef module, LLVMTargetMachineRef machine,
                    struct fs_deferral deferral);
/* Whether the pass, named by its class or as in a pipeline, must leave the function alone for now.
 * A function whose results could change by waiting loses its marks here. */
bool fs_must_wait(const char *pass, LLVMValueRef function);
/* In the link, between the engine and the code generator: finishes the functions that have waited,
 * builds the shortcuts, and adds the detector if a guard tests the CPU. Returns whether there was
 * anything to do. */
bool fs_finish(LLVMModuleRef module, LLVMTargetMachineRef machine);

LLVM_C_EXTERN_C_END
#endif
