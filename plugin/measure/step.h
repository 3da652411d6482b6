/* The commands that `tune` and `train` run for the user. What they print is shown only if they
 * fail, so that progress stays readable. */
#ifndef FUNCSPEC_MEASURE_STEP_H
#define FUNCSPEC_MEASURE_STEP_H

#include <stddef.h>

/* Returns the command's status. An interrupt ends this program, by way of its exit handlers. */
int fs_try_step(const char *const *command);
/* Ends this program if the command fails. `what` begins the message. */
void fs_run_step(const char *const *command, const char *what);

/* The file that holds what the latest command printed. */
const char *fs_step_output(void);
void fs_show_step_output(void);

/* A bar on a terminal, and elsewhere one line at the start. */
void fs_show_progress(const char *phase, size_t done, size_t total);

#endif
