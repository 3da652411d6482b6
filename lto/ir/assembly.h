/* What a module's assembly does to names, which the IR's uses do not show. The scan covers assembly
 * at file scope and in functions, and serves all who copy, move or merge code.
 *
 * Assembly *names* a symbol if it mentions it at all. It *binds* a name if it gives the name a
 * meaning that holds only in this object file: a local label, an assignment, a weak reference or a
 * macro. The scan reads words and knows no instruction set, so it may find too much. */
#ifndef FUNCSPEC_IR_ASSEMBLY_H
#define FUNCSPEC_IR_ASSEMBLY_H

#include "lto/core/base.h"

#include <llvm-c/Types.h>

struct fs_assembly {
  LLVMModuleRef module;
  /* Every word but numbers and registers. Instructions and macros have a space in front, which
   * keeps them apart from symbols. */
  struct fs_table words;
  fs_vec(uint8_t) roles; /* by word */
  /* The .symver lines for symbols that the module does not define. They apply to every reference
   * in the object, even to a call of memcpy that the code generator adds. */
  const char *import_versions;
  bool includes_file; /* it has an .include, so any instruction may be a macro */
};

struct fs_assembly fs_scan_assembly(struct fs_arena *arena, LLVMModuleRef module);

/* The name of a global as assembly writes it, unless it is private. */
const char *fs_assembly_name(LLVMValueRef global);

bool fs_assembly_names(const struct fs_assembly *assembly, LLVMValueRef global);
bool fs_assembly_binds(const struct fs_assembly *assembly, const char *name);
bool fs_assembly_binds_word(const struct fs_assembly *assembly, fs_id word);

/* Whether the module may hold a second copy of a piece of inline assembly. */
bool fs_may_copy_assembly(const struct fs_assembly *assembly, LLVMValueRef inline_assembly);
/* Whether the piece would mean the same in another object file. */
bool fs_may_move_assembly(const struct fs_assembly *assembly, LLVMValueRef inline_assembly);

#endif
