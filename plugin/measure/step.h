/* The commands that `tune` and `train` run for the user, after fs_start_supervising. They read
 * nothing. What they print comes through pipes, and only its end is kept, to be shown if they fail.
 * An interrupt during any wait ends this program, by way of its exit handlers. */
#ifndef FUNCSPEC_MEASURE_STEP_H
#define FUNCSPEC_MEASURE_STEP_H

#include "plugin/support/owned.h"
#include "plugin/support/process.h"

enum { FS_STILL_RUNNING = -1 };

/* Starts a command, and forgets what the earlier ones printed. */
void fs_begin_step(const char *const *command);
/* Returns its status as a shell would, or FS_STILL_RUNNING once the time is up. */
int fs_await_step(double seconds);
/* Begins a step and awaits it, with no limit of time. */
int fs_run_step(const char *const *command);
const char *const *fs_in_shell(const char *command);

/* Waits until our only children are the `spared`. False if the time is up first. */
bool fs_await_children(fs_ids spared, double seconds);

/* The listener gets all that is printed from now on, in pieces. Null ends that. */
typedef void fs_listener(void *context, bool standard_output, const char *data, size_t size);
void fs_listen(fs_listener *listener, void *context);
/* The end of what the latest command printed. */
const char *fs_step_output(void);

/* Seconds since some fixed time. */
double fs_wall_seconds(void);
/* The user and system time of all that we started, whether it has ended or still runs. */
double fs_cpu_seconds(void);

/* A bar on a terminal, and elsewhere one line at the start. */
void fs_show_progress(const char *phase, size_t done, size_t total);

#endif
