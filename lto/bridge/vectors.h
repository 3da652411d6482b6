/* Loops that wait for their vectorizing, and what LLVM's vectorizer would make of a loop. */
#ifndef FUNCSPEC_BRIDGE_VECTORS_H
#define FUNCSPEC_BRIDGE_VECTORS_H

#include "lto/bridge/analysis.h"

LLVM_C_EXTERN_C_BEGIN

/* The mark is a property of the loop, so it follows the loop when that is inlined or copied. To an
 * LLVM without the plugin it means nothing. */
#define FS_LLVM_DEFERRED "funcspec.deferred"
/* Marks the innermost loop around the block, if there is one. */
void fs_llvm_defer(struct fs_llvm *llvm, LLVMBasicBlockRef block);
/* For code that must not be packed into vectors yet, and need not be in a loop. */
void fs_llvm_defer_call(LLVMValueRef call);
/* Whether the function has a marked loop or call, and fs_llvm_finish can replace its body. */
bool fs_llvm_is_deferred(LLVMValueRef function);
void fs_llvm_drop_deferrals(LLVMValueRef function);

/* Whether the loop has a pragma that lets the vectorizer reorder sums of floats. */
bool fs_llvm_may_reorder(LLVMValueRef latch_branch);

struct fs_llvm_loop {
  LLVMBasicBlockRef *blocks; /* the header first */
  size_t block_count;
  unsigned most_trips; /* 0 if unknown */
};
/* Visits each loop. It keeps no analysis, so it may be called between two of LLVM's passes. */
void fs_llvm_visit_loops(LLVMValueRef function,
                         void (*visit)(void *context, struct fs_llvm_loop loop), void *context);

struct fs_llvm_vector_loop {
  LLVMBasicBlockRef header;  /* of the scalar loop, in the function */
  unsigned lanes;            /* the fewest scalar iterations that one vector iteration does */
  LLVMBasicBlockRef *blocks; /* of the vector loop, in a copy that lasts for the visit */
  size_t block_count;
};
/* Vectorizes a copy of the function with these target features, and visits each vector loop. */
void fs_llvm_try_vectorizer(struct fs_llvm *llvm, LLVMValueRef function, const char *features,
                            void (*visit)(void *context, struct fs_llvm_vector_loop loop),
                            void *context);
/* Runs the SLP vectorizer, which packs straight code into vectors, on such a copy. Visits each
 * block with what has become of it. */
void fs_llvm_try_packing(struct fs_llvm *llvm, LLVMValueRef function, const char *features,
                         void (*visit)(void *context, LLVMBasicBlockRef block,
                                       LLVMBasicBlockRef packed),
                         void *context);
/* As fs_llvm_speed_cost, if the instruction's function had these target features. */
unsigned fs_llvm_cost_with(struct fs_llvm *llvm, LLVMValueRef instruction, const char *features);

LLVM_C_EXTERN_C_END
#endif
