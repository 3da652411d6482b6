/* The measure behind `verify`. It shares nothing with the ledger, which adds up single functions:
 * it reads whole object files, and places their code and their PLT entries as a linker would. */
#ifndef FUNCSPEC_CLONE_VERIFY_H
#define FUNCSPEC_CLONE_VERIFY_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bytes of code that the module adds to a link, with padding and PLT entries. Negative if it
 * does not compile. */
int64_t fs_emitted_bytes(LLVMModuleRef module, LLVMTargetMachineRef machine);

#ifdef __cplusplus
}
#endif
#endif
