/* `@file` arguments, as the GNU tools and LLVM read them. A wrapper has to see inside them, and
 * has to pass on a line that was too long for exec as a file again. */
#ifndef FUNCSPEC_SUPPORT_RESPONSE_H
#define FUNCSPEC_SUPPORT_RESPONSE_H

#include "plugin/support/support.h"

void fs_response_split(const char *text, struct fs_strings *words);
char *fs_response_join(const char *const *words);

/* Appends the arguments with every `@file` replaced by its words. Returns whether there was one. */
bool fs_response_expand(const char *const *arguments, struct fs_strings *expanded);

/* The same command, with its arguments in a file. */
const char *const *fs_response_pack(const char *const *command);

#endif
