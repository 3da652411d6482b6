/* Finding and starting other programs, and our own installed parts. */
#ifndef FUNCSPEC_SUPPORT_PROCESS_H
#define FUNCSPEC_SUPPORT_PROCESS_H

#include "plugin/support/files.h"

#define FS_PLUGIN_NAME "funcspec-lto.so"
#define FS_PLUGIN "lib/" FS_PLUGIN_NAME
/* The wrappers under the names that builds hard-code. */
#define FS_SHIMS "libexec/funcspec-lto"

/* A part of this installation, found from the running program so that the tree can move. */
char *fs_installed(const char *part);
/* The name that flang has in every LLVM that we support. */
#define FS_FLANG "flang-new"

/* A program of the LLVM that the plugin was built against. */
char *fs_llvm_tool(const char *name);
/* The file that the shell would run for `name`, or null. */
char *fs_find_program(const char *name);
/* Finds `name` in a list of directories such as PATH, passing over links to programs of ours. A
 * null `path` stands for the system's own directories. */
char *fs_find_shadowed(const char *path, const char *name);

void fs_prepend_path(const char *variable, const char *directory);

_Noreturn void fs_exec(const char *const *command);

enum { FS_STATUS_NOT_FOUND = 127 };
/* What a shell makes of a status from waitpid. */
int fs_shell_status(int status);
/* Runs a command to its end, and returns its status as a shell would give it. With an `output`
 * file, the command reads nothing and both its streams go there. */
int fs_spawn(const char *const *command, const char *output);

/* From here on an interrupt ends the running child, not us, so that we can tidy up. */
void fs_defer_interrupts(void);
/* The signal that has come since fs_defer_interrupts, or 0. */
int fs_interrupted(void);

/* ---- Response files ---- */

/* `@file` arguments, as the GNU tools and LLVM read them. A wrapper has to see inside them, and
 * has to pass on a line that was too long for exec as a file again. */

void fs_response_split(const char *text, struct fs_strings *words);
char *fs_response_join(const char *const *words);

/* Appends the arguments with every `@file` replaced by its words. Returns whether there was one. */
bool fs_response_expand(const char *const *arguments, struct fs_strings *expanded);

/* The same command, with its arguments in a file. */
const char *const *fs_response_pack(const char *const *command);

#endif
