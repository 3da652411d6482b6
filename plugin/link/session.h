/* The link that this process is doing. LLVM calls a pass plugin with no context, so what the
 * linker protocol learns reaches the pass through here. */
#ifndef FUNCSPEC_SESSION_H
#define FUNCSPEC_SESSION_H

#include "lto/funcspec.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FS_MESSAGE_PREFIX "funcspec-lto: "
/* lld compiles its full-LTO input first, and then starts a process for the ThinLTO input. If the
 * first plan has clones, this environment variable gives that process the most that they add. */
#define FS_SPENT_BYTES "FUNCSPEC_SPENT_BYTES"

/* Why a link, or a part of it, goes without specialization. */
enum fs_skip { FS_SKIP_NO_BITCODE, FS_SKIP_GCC_LTO, FS_SKIP_LLVMGOLD, FS_SKIP_THIN_LLD };

/* The options, which start as FUNCSPEC_OPTIONS; the caller may override them. Null after an
 * error. */
struct fs_options *fs_session_options(const struct fs_sink *sink);

void fs_session_set_output(const char *path);

/* Runs the engine. Returns whether the module may have changed; errors go to the sink. Unless it is
 * `linking`, this process is a tool such as opt. */
bool fs_session_run(LLVMModuleRef module, LLVMTargetMachineRef machine, bool linking,
                    const struct fs_sink *sink);

/* Tells `funcspec run` what a link has gained. */
void fs_log_link(const char *output, const struct fs_outcome *outcome, const struct fs_sink *sink);

/* Warns with the remedy, unless the user asked for no specialization anyway. */
void fs_session_skip(enum fs_skip why, const struct fs_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
