/* The numbers that a program spells out. They are in its binary anyway, so a profile may hold them.
 */
#ifndef FUNCSPEC_PROFILE_LITERALS_H
#define FUNCSPEC_PROFILE_LITERALS_H

#include "lto/core/base.h"
#include "lto/profile/data/profile.h"

#include <llvm-c/Types.h>

/* Each is an fs_literal_key. */
struct fs_literals {
  fs_vec(uint64_t) all; /* in the module's order */
  struct fs_map known;
};
struct fs_literals fs_list_literals(struct fs_arena *arena, LLVMModuleRef module);

/* Makes "other" of each value that data/secrets.h would not have let the run-time record. The
 * profile stays in normal form. */
void fs_withhold_values(struct fs_profile *profile, LLVMModuleRef module);

#endif
