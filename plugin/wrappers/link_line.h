/* A linker's command line, taken apart: what was meant for us, and what the real linker gets. */
#ifndef FUNCSPEC_WRAPPERS_LINK_LINE_H
#define FUNCSPEC_WRAPPERS_LINK_LINE_H

#include "plugin/support/support.h"

struct fs_link_line {
  struct fs_strings rest;      /* for the linker; names neither LLVMgold nor our plugin */
  struct fs_strings options;   /* our `key=value` words, in order */
  struct fs_strings lld_words; /* the values of `-mllvm -funcspec-lto=` */
  const char *output;
  const char *emulation;    /* the value of -m, or null */
  const char *unknown_pass; /* a --lto-pass that is not ours, or null */
  bool relocatable;         /* -r */
  bool from_gcc;            /* the line loads GCC's own LTO plugin */
  bool probe;               /* it is a build system's feature test, or asks for a version or help */
};

struct fs_link_line fs_link_line_parse(const struct fs_strings *arguments);

#endif
