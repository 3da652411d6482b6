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

/* Places an object's code at `*end`, and moves that past it. False if it is no object file. */
bool fs_place_object(const char *bytes, size_t size, int64_t *end);

#ifdef __cplusplus
}
#endif
#endif
