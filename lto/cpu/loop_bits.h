/* Some floating-point results depend on how a loop is vectorized or unrolled. A function with such
 * a loop is not deferred: it goes through LLVM's passes when stock's does, and so gets stock's
 * bits.
 */
#ifndef FUNCSPEC_CPU_LOOP_BITS_H
#define FUNCSPEC_CPU_LOOP_BITS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

bool fs_loop_passes_choose_bits(LLVMValueRef function);
/* Whether a floating-point result could change if the function were inlined with other arguments. A
 * deferred function is smaller, and so is inlined in more places. */
bool fs_inlining_chooses_bits(LLVMValueRef function);

#endif
