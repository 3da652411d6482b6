/* Undoes the unrolling of a loop, so that the vectorizer meets it as the source had it. */
#ifndef FUNCSPEC_BRIDGE_REROLL_H
#define FUNCSPEC_BRIDGE_REROLL_H

#include "lto/bridge/analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Rerolls each loop of one block that has the property, if that block is several copies of one
 * iteration. It does the same operations in the same order. Drops the property from every loop. */
void fs_llvm_reroll(struct fs_llvm *llvm, LLVMValueRef function, const char *property);

#ifdef __cplusplus
}
#endif
#endif
