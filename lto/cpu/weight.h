/* Under full LTO the link's inliner sees functions that the compiler has vectorized and unrolled. A
 * deferred one is often smaller, and would be inlined in more places than stock's. So it carries a
 * weight: a call that makes no code, and that the inliner prices as that difference. The
 * weight goes wherever the function is inlined. */
#ifndef FUNCSPEC_CPU_WEIGHT_H
#define FUNCSPEC_CPU_WEIGHT_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the compiler, after its last pass. */
void fs_add_weights(LLVMModuleRef module, LLVMTargetMachineRef machine);
/* In the link, before the engine. Returns whether there were any. */
bool fs_drop_weights(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
