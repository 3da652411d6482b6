/* Names for a module's functions and constants that stay the same from link to link. */
#ifndef FUNCSPEC_PROFILE_IDENTITY_H
#define FUNCSPEC_PROFILE_IDENTITY_H

#include "lto/core/base.h"
#include "lto/profile/data/profile.h"

#include <llvm-c/Types.h>

struct fs_symbol {
  LLVMValueRef global;
  struct fs_identity identity;
  uint64_t address_bytes; /* its extent if a probe may meet its address, or else 0 */
  bool countable;         /* a function that can be instrumented */
};

struct fs_symbols {
  fs_vec(struct fs_symbol) all; /* in the module's order */
  struct fs_map by_global;
};

/* The module must not have been instrumented or specialized yet. */
struct fs_symbols fs_identify(struct fs_arena *arena, LLVMModuleRef module);

/* Null unless `function` can be instrumented. */
const struct fs_symbol *fs_countable(const struct fs_symbols *symbols, LLVMValueRef function);

/* Names the memory at an offset from a constant address or, if that is null, from the value with
 * that number in a function. */
uint64_t fs_address_hash(LLVMValueRef constant, uint32_t number, int64_t offset);

#endif
