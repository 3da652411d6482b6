/* The wrappers' part in `funcspec train` and use=DIR. They add the flags of clang's own PGO, so
 * that no build file needs an edit, and they log the files that they write, so that `train` can
 * have just those made again. */
#ifndef FUNCSPEC_WRAPPERS_TRAINING_H
#define FUNCSPEC_WRAPPERS_TRAINING_H

#include "lto/options.h"
#include "plugin/support/support.h"

/* `funcspec train` and `tune` set the first in all their builds. It holds the options that must
 * overrule the build's own, one a line. The second names the directory for clang's counts, in the
 * one build that clang is to instrument. */
#define FS_TRAINING "FUNCSPEC_TRAINING"
#define FS_CLANG_COUNTS "FUNCSPEC_CLANG_COUNTS"

/* Takes a compiler's whole command, and gives it the flags that its build needs. While training, it
 * logs an event `object` for each object that the command may write, with its escaped `path`
 * and its stamp `before` the command. */
void fs_add_training_flags(struct fs_strings *command);

/* Appends the options in FS_TRAINING to those of a link. */
void fs_add_training_options(struct fs_strings *options);

/* Logs an event `output` with the linked file's `path`, and whether it is `instrumented`. */
void fs_log_output(const struct fs_options *options, const char *output);

#endif
