/* What the rewrite did to the program, for a caller that must repeat it elsewhere: a split link
 * runs the engine on copies, and then changes the modules that they came from. */
#ifndef FUNCSPEC_IR_EDITS_H
#define FUNCSPEC_IR_EDITS_H

#include <llvm-c/Types.h>
#include <stddef.h>

LLVM_C_EXTERN_C_BEGIN

enum fs_edit_kind {
  FS_ADDED,      /* `value` is a new function, made from the original */
  FS_REPLACED,   /* the original has a new body */
  FS_REDIRECTED, /* `value` is a call in the original, and has a new callee */
  FS_REMOVED,
};

/* An original that is also replaced or removed may have lost its redirected calls. */
struct fs_edit {
  enum fs_edit_kind kind;
  LLVMValueRef original; /* a function that the program came with; if removed, only a key */
  LLVMValueRef value;
};

/* All zero is the empty list. */
struct fs_edits {
  struct fs_edit *at;
  size_t count, capacity;
};

/* Does nothing if `edits` is null. */
void fs_note_edit(struct fs_edits *edits, enum fs_edit_kind kind, LLVMValueRef original,
                  LLVMValueRef value);
void fs_edits_free(struct fs_edits *edits);

LLVM_C_EXTERN_C_END
#endif
