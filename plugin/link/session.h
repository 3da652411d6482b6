/* The link that this process is doing. LLVM calls a pass plugin with no context, so what the
 * linker protocol learns reaches the pass through here. */
#ifndef FUNCSPEC_SESSION_H
#define FUNCSPEC_SESSION_H

#include "lto/funcspec.h"
#include "plugin/link/settings.h"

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

/* Our warnings are advice on how to gain more, and say nothing against the program. So they do not
 * go through the linker, which would fail on them under --fatal-warnings, and which in the case of
 * GNU ld prints them on standard output. LLVM's own warnings do. This sink prints ours on standard
 * error, and passes errors on to the linker's. */
struct fs_sink fs_advice_sink(const struct fs_sink *linker);

/* The plugin interfaces leave out things that we depend on: of the linkers only gold lists the
 * symbols of --wrap, and none tells of --defsym or --icf. So this gives the linker's arguments,
 * with response files expanded and a null at the end; or null after an error. */
const char *const *fs_command_line(const struct fs_sink *sink);

/* A link may write files beside its output: a report, remarks, a profile. A slip on the command
 * line must not let one of them replace an input. False after an error that names the file. */
bool fs_spares_inputs(const struct fs_settings *settings, const struct fs_options *options,
                      const struct fs_sink *sink);

/* A training holds only for objects that were compiled as its own were. One that an IDE or a cache
 * has supplied links as well as any, but its code is not the code that was measured. */
bool fs_fits_training(const char *bitcode, size_t size, const struct fs_options *options);
void fs_warn_of_untrained(fs_words names, const struct fs_options *options,
                          const struct fs_sink *sink);
/* lld shows a plugin no input, so this looks at the files that its arguments name. */
void fs_warn_of_untrained_arguments(const char *const *arguments, const struct fs_options *options,
                                    const struct fs_sink *sink);

/* ---- Training directories of release 0.1.0 ---- */

/* A training directory with no defer= line holds a profile of code that was optimized in another
 * way: LLVM's own specializer was off, and deferred functions had weights. A profile matches only
 * the code that it was made from, so a link from such a directory does both again.
 *
 * A weight is a call that makes no code, and that the inliner prices as the size which vectorizing
 * will add to the function. */

/* Before the link's first pass. */
void fs_add_weights(LLVMModuleRef module, LLVMTargetMachineRef machine);
/* Before the engine. Returns whether there were any. */
bool fs_drop_weights(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
