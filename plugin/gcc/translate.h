/* Turns a command line for GCC into one for LLVM's compiler, by the rules of flags.h. */
#ifndef FUNCSPEC_GCC_TRANSLATE_H
#define FUNCSPEC_GCC_TRANSLATE_H

#include "plugin/gcc/flags.h"

struct fs_translation {
  enum fs_compiler compiler;
  struct fs_strings line;     /* the command's words, without flags' operands; first is --target= */
  struct fs_strings defaults; /* to go before the words */
  struct fs_strings words;
  struct fs_strings dropped, lacking;
};

/* Starts `line` with the target, which is empty for this machine. */
struct fs_translation fs_translation_for(enum fs_compiler compiler, const char *target);

/* Translates the flag at this place in `line`. Dies if it is refused. */
void fs_translate_flag(struct fs_translation *translation, size_t at);

/* Warns of the hardening that is lacking, and notes the flags that were dropped. Under `funcspec
 * run` the note names each flag once in the whole build. */
void fs_tell_of_lost_flags(const struct fs_translation *translation);

#endif
