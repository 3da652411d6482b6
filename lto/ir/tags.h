/* Type-based alias tags, and how far each can be trusted. Clang's say what type an access has,
 * which is true anywhere. Flang's say that the arguments of one call do not overlap, which is
 * untrue of two calls: once a procedure has been inlined twice, its tags contradict each other. */
#ifndef FUNCSPEC_IR_TAGS_H
#define FUNCSPEC_IR_TAGS_H

#include <llvm-c/Types.h>

/* The tag, if it means the same in every function; else null. */
LLVMValueRef fs_portable_tag(LLVMValueRef tag);
/* The tag, if it holds throughout one call of the function or of a clone of it; else null. */
LLVMValueRef fs_tag_within(LLVMValueRef function, LLVMValueRef tag);

#endif
