/* What the commands may destroy, and how. They all follow three rules:
 *
 *   - Delete or replace only a file that we can prove we wrote.
 *   - Write a result beside the old one and rename it, so that a failure leaves the old one whole.
 *   - Signal only a process that we started.
 *
 * Each function says what its proof is. */
#ifndef FUNCSPEC_SUPPORT_OWNED_H
#define FUNCSPEC_SUPPORT_OWNED_H

#include "plugin/support/files.h"

/* ---- Scratch directories: all that they hold is ours ---- */

/* A new directory in TMPDIR. It is removed at exit. */
char *fs_scratch_directory(void);
/* Empties a scratch directory, or a directory inside one. */
void fs_empty_scratch(const char *directory);

/* ---- One result: an earlier one is known by how it starts ---- */

/* Dies if `path` is a regular file that is not empty and lacks `mark` near its start. */
void fs_write_result(const char *path, const char *text, const char *mark);

/* ---- A directory of results: it has a list of our files, with a hash of each ---- */

/* Dies unless the directory can be written, and is new, is empty, or has a file `name` that holds
 * `mark`. Changes nothing. */
void fs_check_destination(const char *directory, const char *name, const char *mark);
/* Makes `directory` hold the files of `staged` in the place of our earlier ones. Other files stay.
 * One that has the name of a new file, or one of the `reserved` names, is renamed, with a warning.
 * A directory from before there were lists counts its reserved files as ours. */
void fs_publish(const char *staged, const char *directory, const char *const *reserved);
/* Makes the directory and its parents. Dies if it cannot. */
void fs_make_directory(const char *path);

/* ---- Files of a build that we ran: `built` has a key for each that it was seen to write ---- */

void fs_remove_built(const json_t *built, const char *path);
/* Replaces `to` by a copy of `from` with the same mode. It gets the time `modified`. `to` must be
 * in a scratch directory or in `built`, which may be null for the former. False after an error. */
bool fs_replace_built(const json_t *built, const char *from, const char *to,
                      struct timespec modified);
/* Copies a file to a new one in a scratch directory. Dies if it cannot. */
void fs_copy_to_scratch(const char *from, const char *to);

/* ---- Processes: our children, once we have no others than those that we start ---- */

/* Goes on in a new process, while the old one waits and passes signals on. A shell that execs us
 * leaves us its background jobs as children, and the new process has none. It inherits the orphans
 * of what it starts, so a server that detaches is still its child. Interrupts are deferred. */
void fs_start_supervising(void);

/* The process ids of the children of `parent` that are not in `except`. */
fs_ids fs_children_of(pid_t parent, fs_ids except);
/* Sends SIGTERM to our children and to what they leave behind, and later SIGKILL, until none but
 * the `spared` is left. Does nothing unless we supervise. */
void fs_end_children(fs_ids spared);

#endif
