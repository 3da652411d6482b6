/* A constant set of characters becomes a table, in the place of a call that would search it. */
#ifndef FUNCSPEC_EDIT_LOOKUPS_H
#define FUNCSPEC_EDIT_LOOKUPS_H

#include "lto/prove/strings.h"

typedef fs_vec(struct fs_lookup {
  LLVMValueRef call, constant;
  struct fs_string_call string;
}) fs_lookups;

/* The calls of a clone to which its walk binds a string. */
fs_lookups fs_find_lookups(const struct fs_walk *walk);
/* Rewrites those calls, or deletes them. */
void fs_apply_lookups(struct fs_program *program, fs_lookups lookups);

#endif
