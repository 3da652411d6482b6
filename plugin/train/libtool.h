/* Under libtool the files that compilers write are hidden in .libs, and make knows only their
 * stand-ins: a script for a program, NAME.la for a library and NAME.lo for an object. */
#ifndef FUNCSPEC_TRAIN_LIBTOOL_H
#define FUNCSPEC_TRAIN_LIBTOOL_H

#include "plugin/support/support.h"

/* Those of a file that the build wrote. Each says that libtool wrote it, and names that file. */
struct fs_strings fs_libtool_stand_ins(const char *path);

/* A script may link its program once more as it first runs, as PID-lt-NAME. Returns NAME. */
const char *fs_libtool_program(const char *output_name);

#endif
