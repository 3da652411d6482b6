/* Turns a command line for GCC into one for LLVM's compiler, by the table in flags.c. */
#ifndef FUNCSPEC_GCC_TRANSLATE_H
#define FUNCSPEC_GCC_TRANSLATE_H

#include "plugin/gcc/flags.h"
#include "plugin/support/support.h"

struct fs_translation {
  enum fs_compiler compiler;
  struct fs_strings defaults; /* to go before the words */
  struct fs_strings words;
  struct fs_strings dropped;
};

/* Dies if the flag is refused. */
void fs_translate_flag(struct fs_translation *translation, const char *flag);

/* One note of what was dropped. Under `funcspec run` it names each flag once in the whole build. */
void fs_note_dropped_flags(const struct fs_translation *translation);

#endif
