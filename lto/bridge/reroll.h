/* Undoes the unrolling of a loop, so that the vectorizer meets it as the source had it. */
#ifndef FUNCSPEC_BRIDGE_REROLL_H
#define FUNCSPEC_BRIDGE_REROLL_H

#include "lto/bridge/analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FS_LLVM_REROLL "funcspec.reroll"
/* Rerolls each loop that has that property, if it is one block of several copies of one iteration.
 * It then does the same operations in the same order. Drops the property from every loop. */
void fs_llvm_reroll(struct fs_llvm *llvm, LLVMValueRef function);

#ifdef __cplusplus
}
#endif
#endif
