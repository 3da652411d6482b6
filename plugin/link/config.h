/* Starting LLVM in a link's process: the part of config.cpp that C calls. */
#ifndef FUNCSPEC_LINK_CONFIG_H
#define FUNCSPEC_LINK_CONFIG_H

#include "plugin/link/settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Prepares LLVM. Its remarks go to `remark`, and its other messages to the sink, which must stay
 * valid. */
void fs_lto_start(const struct fs_sink *sink, void (*remark)(const char *message));
bool fs_lto_set_llvm_options(const char *const *words, size_t count, const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
