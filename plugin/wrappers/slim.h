/* mold offers a plugin only the files that are bare bitcode, so of a fat object it links the
 * machine code. This gives it copies of its inputs that hold just the bitcode. */
#ifndef FUNCSPEC_WRAPPERS_SLIM_H
#define FUNCSPEC_WRAPPERS_SLIM_H

#include "plugin/support/support.h"

/* Replaces each fat object among a linker's arguments, and each archive that has one. The copies
 * are removed at exit. A file that cannot be understood is left for the linker to judge. */
void fs_slim_inputs(struct fs_strings *arguments);

#endif
