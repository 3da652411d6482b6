/* A split link instruments each module on its own, and then adds one run-time for all. A module
 * counts in its own range of the slab, whose start it reads from a constant beside the run-time. */
#ifndef FUNCSPEC_PROFILE_PART_H
#define FUNCSPEC_PROFILE_PART_H

#include "lto/sink.h"

#include <llvm-c/Types.h>
#include <stddef.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

/* The caller sets `number`, and instrumenting sets the rest. */
struct fs_profile_part {
  uint64_t number; /* of the module in its link */
  uint64_t count_words, symbol_count, literal_count;
  uint64_t demands;       /* the module in which this is least suits the run-time best */
  unsigned char *outline; /* an encoded profile, from malloc */
  size_t outline_bytes;
};

/* Adds the run-time to one of the parts' modules. `path` is absolute. False after an error. */
bool fs_embed_for_parts(LLVMModuleRef module, const struct fs_sink *sink, const char *path,
                        const struct fs_profile_part *parts, size_t count);

LLVM_C_EXTERN_C_END
#endif
