/* A compiler's command line, as far as the wrappers must understand it: which words are flags, and
 * what the call makes. */
#ifndef FUNCSPEC_WRAPPERS_COMPILE_LINE_H
#define FUNCSPEC_WRAPPERS_COMPILE_LINE_H

#include "plugin/support/support.h"

struct fs_compile_line {
  struct fs_strings words; /* `--param X` is one word, `--param=X` */
  bool *is_operand;   /* for each word: it belongs to the flag before it, as after -o or -Xlinker */
  const char *target; /* the triple, or empty */
  bool compiles;      /* an input is source code, and not assembly or an object */
  bool feature_test;
};

struct fs_compile_line fs_compile_line_parse(const struct fs_strings *words);

/* The last flag that matches the shell pattern, or null. */
const char *fs_last_flag(const struct fs_compile_line *line, const char *pattern);

#endif
