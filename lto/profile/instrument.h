/* Makes a module count its edges and sample values, in a profile. */
#ifndef FUNCSPEC_PROFILE_INSTRUMENT_H
#define FUNCSPEC_PROFILE_INSTRUMENT_H

#include "lto/funcspec.h"
#include "lto/profile/data/runtime.h"
#include "lto/profile/identity.h"
#include "lto/profile/part.h"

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

/* ---- embed.c ----
 * Puts the run-time, which the plugin carries as bitcode, into an instrumented module. */

struct fs_embedding {
  LLVMModuleRef module;
  const struct fs_sink *sink;
  LLVMValueRef threads, attach, sample; /* see data/runtime.h */
  /* Null, unless the module is one of several. `start` is a constant: the part's first count. */
  struct fs_profile_part *part;
  LLVMValueRef start;
};

/* What instrumenting a module has come to. */
struct fs_instrumented {
  fs_vec(struct fs_function_record) outline; /* of the functions; the symbols are added here */
  uint64_t count_words;
  struct fs_symbols symbols;
  struct fs_literals literals;
};

/* Both return false after an error. A module with a `part` gets no run-time, and fills that in. */
bool fs_embed_begin(struct fs_embedding *embedding, LLVMModuleRef module,
                    struct fs_profile_part *part, const struct fs_sink *sink);
bool fs_embed_finish(const struct fs_embedding *embedding, const char *path,
                     struct fs_instrumented instrumented);

LLVMValueRef fs_embed_bytes(LLVMModuleRef module, const void *bytes, size_t size);

/* ---- kernel.c ----
 * How the run-time calls the kernel on each processor. data/system.h says why it does. */

/* Null unless the run-time supports the module's target. */
const struct fs_kernel_numbers *fs_kernel_numbers(LLVMModuleRef module);
/* Gives FS_KERNEL_SYMBOL its body, in a module of such a target. */
void fs_define_kernel_call(LLVMModuleRef runtime);

#endif
