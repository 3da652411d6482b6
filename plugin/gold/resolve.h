/* From the linker's verdict on each symbol to what LLVM may assume of it. */
#ifndef FUNCSPEC_RESOLVE_H
#define FUNCSPEC_RESOLVE_H

#include "plugin/gold/lto.h"

#define FS_WRAP_PREFIX "__wrap_"

struct fs_operands {
  const char **items;
  size_t count;
};

/* The linker's options that change what a name means. */
struct fs_renames {
  struct fs_operands wraps;   /* NAME */
  struct fs_operands defsyms; /* NAME=EXPRESSION */
};

/* One symbol of one input. */
struct fs_mention {
  struct fs_symbol symbol;
  enum ld_plugin_symbol_resolution verdict;
  struct fs_resolution *resolution; /* where the answer goes; ascends in link order */
};

/* Answers every mention in the link, and reorders them. */
void fs_resolve(struct fs_mention *mentions, size_t count, const struct fs_renames *renames,
                enum ld_plugin_output_file_type output_kind);

#endif
