/* The subcommands of `funcspec`. main.c lists them; each has a file of its own. */
#ifndef FUNCSPEC_COMMAND_COMMANDS_H
#define FUNCSPEC_COMMAND_COMMANDS_H

#include "plugin/train/experiment.h"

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
#define fs_usage_error(...) (fs_error(__VA_ARGS__), fs_exit_with_usage())
_Noreturn void fs_exit_with_usage(void);

/* getopt_long, with its errors turned into usage errors. */
int fs_next_flag(int argc, char **argv, const char *letters, const struct option *flags);

/* Adds the `key=value` words to FUNCSPEC_OPTIONS, and returns all that it then says. A bad word is
 * refused now, and not by the first link, minutes into the build. */
const struct fs_options *fs_export_options(const char *const *words);

/* ---- The flags that `train` and `tune` share: the build, the workload and its measure ---- */

/* What getopt returns for a word that is no flag, when its letters start with `-`. */
enum { FS_PLAIN_WORD = 1 };

/* clang-format off */
#define FS_EXPERIMENT_FLAGS                                                                        \
  {"build", required_argument, NULL, 'b'}, {"clean", required_argument, NULL, 'c'},                \
  {"run", required_argument, NULL, 'w'}, {"start", required_argument, NULL, 's'},                  \
  {"stop", required_argument, NULL, 'S'}, {"compare", required_argument, NULL, 'C'},               \
  {"no-compare", no_argument, NULL, 'n'}, {"against", required_argument, NULL, 'a'},               \
  {"measure", required_argument, NULL, 'm'}, {"maximize", required_argument, NULL, '>'},           \
  {"minimize", required_argument, NULL, '<'}, {"runs", required_argument, NULL, 'r'}
/* clang-format on */

#define FS_EXPERIMENT_HELP                                                                         \
  "  --build COMMAND      The shell command that builds the program (make)\n"                      \
  "  --clean COMMAND      One that removes what it built\n"                                        \
  "  --run COMMAND        A shell command to add to the workload; may be repeated\n"               \
  "  --start COMMAND      One that starts a server before each run, untimed\n"                     \
  "  --stop COMMAND       One that stops it afterwards (SIGTERM)\n"                                \
  "  --compare FILE       Check this file or directory that the workload writes; `-` is stdout\n"  \
  "  --no-compare         Check only that the workload succeeds\n"                                 \
  "  --against PROGRAM    Also measure this build, say GCC's\n"                                    \
  "  --measure WHAT       time, or for a noisy machine cpu, weighted or instructions (time)\n"     \
  "  --maximize PATTERN   Go by the number that the workload prints after this pattern\n"          \
  "  --minimize PATTERN   The same, where less is better\n"                                        \
  "  --runs N             The most timed runs of each build (15, or more if they are quick)\n"

/* Takes one of those flags, with its value in `optarg`. */
void fs_take_experiment_flag(struct fs_experiment *experiment, int flag);
/* Takes the words after the flags, and checks the whole. */
void fs_end_experiment_flags(struct fs_experiment *experiment, char **words);

#endif
