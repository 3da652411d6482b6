/* Puts the run-time, which the plugin carries as bitcode, into an instrumented module. */
#ifndef FUNCSPEC_PROFILE_EMBED_H
#define FUNCSPEC_PROFILE_EMBED_H

#include "lto/profile/identity.h"
#include "lto/profile/part.h"
#include "lto/sink.h"

struct fs_embedding {
  LLVMModuleRef module;
  const struct fs_sink *sink;
  /* What instrumented code refers to. `no_slab` stands for an empty entry of the table. */
  LLVMValueRef slab_table, no_slab, attach, sample;
  /* Null, unless the module is one of several. `start` is a constant: the part's first word. */
  struct fs_profile_part *part;
  LLVMValueRef start;
};

/* Between the two, a module that is one of several says so. It then gets no run-time. */
void fs_embed_as_part(struct fs_embedding *embedding, struct fs_profile_part *part);

/* Both return false after an error. */
bool fs_embed_begin(struct fs_embedding *embedding, LLVMModuleRef module,
                    const struct fs_sink *sink);
bool fs_embed_finish(const struct fs_embedding *embedding, const char *path,
                     const struct fs_profile *outline, uint64_t slab_words,
                     const struct fs_symbols *landmarks);

#endif
