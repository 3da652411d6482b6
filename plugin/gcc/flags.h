/* What the wrappers do with a flag that was written for GCC. Every flag that GCC lists has a rule.
 * Any other goes to LLVM's compiler, which takes it or names it in an error. */
#ifndef FUNCSPEC_GCC_FLAGS_H
#define FUNCSPEC_GCC_FLAGS_H

#include "plugin/support/support.h"

enum fs_compiler { FS_FOR_CLANG, FS_FOR_FLANG };

enum fs_flag_action {
  FS_FLAG_KEEP,    /* LLVM's compiler does the same, or rejects the flag by name */
  FS_FLAG_REPLACE, /* by the words of `text`; none if LLVM's compiler acts so anyway */
  FS_FLAG_DEFAULT, /* as FS_FLAG_REPLACE, but the build's other flags overrule the words */
  FS_FLAG_HARDEN,  /* -fhardened, whose meaning depends on the other flags */
  FS_FLAG_DROP,    /* with a note: the program means the same without it */
  FS_FLAG_WARN,    /* hardening that flang lacks, and that distributions give every package */
  FS_FLAG_REFUSE,  /* the program would differ, or be less safe; `text` says how */
};

struct fs_flag_rule {
  const char *pattern; /* for fs_matches */
  enum fs_flag_action action;
  const char *text; /* a final `=` is followed by the flag's own value */
  const char *when; /* null, or the rule holds only while a flag of this pattern is in force */
};

/* The first rule that matches, or null. `line` has the words of the whole command. */
const struct fs_flag_rule *fs_rule_for_flag(const char *flag, enum fs_compiler compiler,
                                            const struct fs_strings *line);

/* The last word after the one at `at` that sets the same thing, as -fno-wrapv does after -fwrapv,
 * or -O2 after -O3. Null if there is none. */
const char *fs_overriding_flag(const struct fs_strings *line, size_t at);

/* Whether a word matches the pattern, and no later one overrides it. */
bool fs_flag_in_force(const struct fs_strings *line, const char *pattern);

/* Flags that go to clang before the build's own, so that what GCC 12 only warns of is no error. */
extern const char *const fs_gcc_leniency[];

/* ---- Translating a command line ---- */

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
