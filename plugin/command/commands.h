/* The subcommands of `funcspec`. main.c lists them; each has a file of its own. */
#ifndef FUNCSPEC_COMMAND_COMMANDS_H
#define FUNCSPEC_COMMAND_COMMANDS_H

#include <getopt.h>

struct fs_command {
  const char *name;
  const char *usage;   /* what follows the name */
  const char *summary; /* one line */
  const char *help;    /* the rest of --help */
  /* argv[0] is the subcommand's name. Returns the exit status. */
  int (*run)(int argc, char **argv);
};

extern const struct fs_command fs_run_command, fs_report_command, fs_inspect_command,
    fs_doctor_command, fs_train_command, fs_tune_command, fs_profile_command;

/* Prints the message and the running subcommand's usage, and exits with status 2. */
_Noreturn void fs_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* getopt_long, with its errors turned into usage errors. */
int fs_next_flag(int argc, char **argv, const char *letters, const struct option *flags);

#endif
