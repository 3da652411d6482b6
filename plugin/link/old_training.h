/* A training directory with no defer= line holds a profile of code that was optimized in another
 * way: LLVM's own specializer was off, and deferred functions had weights. A profile matches only
 * the code that it was made from, so a link from such a directory does both again.
 *
 * A weight is a call that makes no code, and that the inliner prices as the size which vectorizing
 * will add to the function. */
#ifndef FUNCSPEC_LINK_OLD_TRAINING_H
#define FUNCSPEC_LINK_OLD_TRAINING_H

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Before the link's first pass. */
void fs_add_weights(LLVMModuleRef module, LLVMTargetMachineRef machine);
/* Before the engine. Returns whether there were any. */
bool fs_drop_weights(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
