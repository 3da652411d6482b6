/* The linker keeps one copy of a comdat and discards the rest, with their local symbols. In a final
 * link that is settled before we run. After -r it happens in a later link, and a clone, which is in
 * no comdat, must not name such a symbol. */
#ifndef FUNCSPEC_IR_COMDATS_H
#define FUNCSPEC_IR_COMDATS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

/* Whether the constant is, or holds the address of, a local symbol that may be discarded. */
bool fs_is_tied_to_comdat(LLVMValueRef constant);

/* Whether the function's code names such a local symbol. */
bool fs_needs_its_comdat(LLVMValueRef function);

#endif
