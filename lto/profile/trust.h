/* What a profile says of the next input. The recorded runs fixed the program's settings, which
 * will be the same, but also the sizes of their data, which will not. A guard that tests both would
 * fail on other input, and lose even the gain of the settings. So a measured tuple brings broader
 * ones with it, whose clones stand behind its own. */
#ifndef FUNCSPEC_PROFILE_TRUST_H
#define FUNCSPEC_PROFILE_TRUST_H

#include "lto/core/tuples.h"
#include "lto/ir/program.h"

/* `written` are the tuples of the constants that the program itself gives the same slots. */
fs_tuples fs_broader_tuples(const struct fs_program *program, fs_tuples measured, fs_tuples written,
                            struct fs_arena *arena);

#endif
