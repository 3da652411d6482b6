/* Makes a module count its edges and sample values, in a profile. */
#ifndef FUNCSPEC_PROFILE_INSTRUMENT_H
#define FUNCSPEC_PROFILE_INSTRUMENT_H

#include "lto/core/base.h"
#include "lto/funcspec.h"
#include "lto/profile/data/profile.h"

#include <llvm-c/Types.h>

/* An integer of up to 64 bits, a float, a double or a pointer. */
struct fs_probed_value {
  uint64_t key;
  const char *label;
  LLVMValueRef (*read)(const void *context, LLVMBuilderRef builder); /* null for a mere count */
  const void *context;
};

struct fs_probe {
  uint64_t key;        /* unique in its function, and the same in every link of the same code */
  LLVMValueRef before; /* no phi and no landing pad */
  size_t width;
  struct fs_probed_value values[FS_PROBE_WIDTH];
};

/* Null, after an error, if the run-time does not support the module's target. If the link has a
 * `part`, the module is one of several, and the end fills that in. */
struct fs_instrumenter *fs_instrument_begin(struct fs_arena *arena, LLVMModuleRef module,
                                            const struct fs_link *link);

/* Once for each function. One that must not be touched, a naked one say, is passed over. */
void fs_instrument_function(struct fs_instrumenter *instrumenter, LLVMValueRef function,
                            const struct fs_probe *probes, size_t probe_count);

/* Adds the run-time, which will count in the absolute `path`. False after an error. */
bool fs_instrument_finish(struct fs_instrumenter *instrumenter, const char *path);

#endif
