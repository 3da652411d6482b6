/* Calls to the C library's string functions, and what a constant string does to each. */
#ifndef FUNCSPEC_PROVE_STRINGS_H
#define FUNCSPEC_PROVE_STRINGS_H

#include "lto/prove/walk.h"

/* The operands in which a constant string helps, a bit each. 0 for any other node. */
unsigned fs_string_operands(const struct fs_body *body, const struct fs_node *node);

struct fs_string_call {
  enum fs_string_use use;
  unsigned operand;
  const char *bytes; /* those that the call reads: for a search, with any terminator */
  size_t length;
};
/* What becomes of a call, given the string that the walk binds to one of its operands. */
struct fs_string_call fs_string_call(const struct fs_walk *walk, const struct fs_node *node);

#endif
