/* Finding and starting other programs, and our own installed parts. */
#ifndef FUNCSPEC_SUPPORT_PROCESS_H
#define FUNCSPEC_SUPPORT_PROCESS_H

#include <stdbool.h>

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
/* Adds words to FUNCSPEC_OPTIONS, where they override what it had. */
void fs_append_options(const char *words);

_Noreturn void fs_exec(const char *const *command);

/* What a shell makes of a status from waitpid. */
int fs_shell_status(int status);
/* Runs a command to its end, and returns its status as a shell would give it. With an `output`
 * file, the command reads nothing and both its streams go there. */
int fs_spawn(const char *const *command, const char *output);

/* From here on an interrupt ends the running child, not us, so that we can tidy up. */
void fs_defer_interrupts(void);
/* The signal that has come since fs_defer_interrupts, or 0. */
int fs_interrupted(void);

#endif
