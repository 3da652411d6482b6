/* Which linker stands behind ld.funcspec. A build that names none was written for GNU ld, so it
 * gets GNU ld unless its line needs another. */
#ifndef FUNCSPEC_WRAPPERS_REAL_LINKER_H
#define FUNCSPEC_WRAPPERS_REAL_LINKER_H

#include "lto/options.h"
#include "plugin/wrappers/link_line.h"

/* The kind that a name such as `gold`, `ld.lld-22` or `/usr/bin/ld.bfd` stands for, or null. */
const char *fs_linker_kind(const char *name);

/* Whether the target is one that this machine's own GNU ld lacks. */
bool fs_is_foreign_triple(const char *triple);

enum fs_linker fs_default_linker(const struct fs_link_line *line);

/* The program's path. Dies with the remedy if it is missing. */
const char *fs_find_linker(enum fs_linker linker, const struct fs_link_line *line);

/* The linker that the calling GCC would have run under this name. Null unless it has a linker of
 * its own, as a cross GCC does. */
const char *fs_linker_of_gcc(const char *name);

#endif
