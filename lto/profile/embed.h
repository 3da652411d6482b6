/* Puts the run-time, which the plugin carries as bitcode, into an instrumented module. */
#ifndef FUNCSPEC_PROFILE_EMBED_H
#define FUNCSPEC_PROFILE_EMBED_H

#include "lto/profile/identity.h"
#include "lto/profile/literals.h"
#include "lto/profile/part.h"
#include "lto/sink.h"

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

#endif
