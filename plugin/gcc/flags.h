/* What the wrappers do with a flag that was written for GCC. One table says it all; a flag that is
 * not in it goes to LLVM's compiler, which takes it or names it in an error. */
#ifndef FUNCSPEC_GCC_FLAGS_H
#define FUNCSPEC_GCC_FLAGS_H

enum fs_compiler { FS_FOR_CLANG = 1, FS_FOR_FLANG = 2 };

enum fs_flag_action {
  FS_FLAG_KEEP,
  FS_FLAG_REPLACE, /* by the words of `text`; none if LLVM's compiler acts so anyway */
  FS_FLAG_DEFAULT, /* the same, but the build's other flags overrule them */
  FS_FLAG_DROP,    /* with a note: the program means the same without it */
  FS_FLAG_REFUSE,  /* the program would not; `text` says why */
};

struct fs_flag_rule {
  const char *pattern; /* for fs_matches */
  unsigned compilers;
  enum fs_flag_action action;
  const char *text; /* a final `=` is followed by the flag's own value */
};

/* The first rule that matches. Never null. */
const struct fs_flag_rule *fs_rule_for_flag(const char *flag, enum fs_compiler compiler);

/* For clang, before the build's own flags: what GCC 12 only warns of is no error. */
extern const char *const fs_gcc_leniency[];

#endif
