/* Our warnings are advice on how to gain more, and say nothing against the program. So they do not
 * go through the linker, which would fail on them under --fatal-warnings, and which in the case of
 * GNU ld prints them on standard output. LLVM's own warnings do. */
#ifndef FUNCSPEC_LINK_ADVICE_H
#define FUNCSPEC_LINK_ADVICE_H

#include "lto/sink.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Prints warnings on standard error, and passes errors on to the linker's sink. */
struct fs_sink fs_advice_sink(const struct fs_sink *linker);

#ifdef __cplusplus
}
#endif
#endif
