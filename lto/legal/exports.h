/* A shared library's calls to its own exported functions may reach another library's definitions,
 * unless the linker is told to bind them: by -Bsymbolic and its kin, or by a dynamic list that
 * leaves them out. LLVM is not told, so the engine marks those functions itself. */
#ifndef FUNCSPEC_LEGAL_EXPORTS_H
#define FUNCSPEC_LEGAL_EXPORTS_H

#include "lto/ir/body.h"

/* Gives FS_BOUND_WITHIN to the exported functions that the linker will bind in this file. */
void fs_mark_bound_exports(struct fs_program *program);

#endif
