/* Puts the run-time, which the plugin carries as bitcode, into an instrumented module. */
#ifndef FUNCSPEC_PROFILE_EMBED_H
#define FUNCSPEC_PROFILE_EMBED_H

#include "lto/profile/identity.h"
#include "lto/sink.h"

struct fs_embedding {
  LLVMModuleRef module;
  const struct fs_sink *sink;
  LLVMValueRef thread_slab, attach, sample; /* what instrumented code refers to */
};

/* Both return false after an error. */
bool fs_embed_begin(struct fs_embedding *embedding, LLVMModuleRef module,
                    const struct fs_sink *sink);
bool fs_embed_finish(const struct fs_embedding *embedding, const char *path,
                     const struct fs_profile *outline, uint64_t slab_words,
                     const struct fs_symbols *landmarks);

#endif
