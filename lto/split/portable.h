/* Whether code would mean the same in another object file. Two things tie it to its own: the
 * module's flags, which steer the code generator, and the module's assembly, which can give a name
 * a meaning of its own. Merging, slices and partitions all ask here. */
#ifndef FUNCSPEC_SPLIT_PORTABLE_H
#define FUNCSPEC_SPLIT_PORTABLE_H

#include "lto/ir/assembly.h"

/* A hash of the target, and of every module flag but those known to leave a function alone. */
uint64_t fs_hash_module_flags(LLVMModuleRef module);

/* A hash of all that a module would impose on code that moved into it. */
uint32_t fs_hash_module_settings(const struct fs_assembly *assembly);

/* Whether the assembly binds a name that the code generator may call with no trace in the IR. */
bool fs_binds_helper(const struct fs_assembly *assembly);

/* Whether the assembly binds the global or anything that it refers to, or is part of its code and
 * cannot move. */
bool fs_is_tied_by_assembly(const struct fs_assembly *assembly, LLVMValueRef global);

#endif
