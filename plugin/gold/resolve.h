/* From the linker's verdict on each symbol to what LLVM may assume of it. */
#ifndef FUNCSPEC_RESOLVE_H
#define FUNCSPEC_RESOLVE_H

#include "plugin/gold/lto.h"

#define FS_WRAP_PREFIX "__wrap_"

struct fs_wraps {
  const char **names; /* the operands of --wrap */
  size_t count;
};

/* One symbol of one input. */
struct fs_mention {
  struct fs_symbol symbol;
  enum ld_plugin_symbol_resolution verdict;
  struct fs_resolution *resolution; /* where the answer goes; ascends in link order */
};

/* Answers every mention in the link, and reorders them. */
void fs_resolve(struct fs_mention *mentions, size_t count, const struct fs_wraps *wraps,
                enum ld_plugin_output_file_type output_kind);

#endif
