/* The flags that `train` and `tune` share: the build, the workload, and how it is measured. */
#ifndef FUNCSPEC_COMMAND_EXPERIMENT_FLAGS_H
#define FUNCSPEC_COMMAND_EXPERIMENT_FLAGS_H

#include "plugin/train/experiment.h"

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

struct fs_experiment_flags {
  struct fs_experiment *experiment;
  bool no_compare, has_measure;
};

struct fs_experiment_flags fs_begin_experiment_flags(struct fs_experiment *experiment, int argc);
/* Takes one of those flags, with its value in `optarg`. */
void fs_take_experiment_flag(struct fs_experiment_flags *flags, int flag);
/* Takes the words after the flags, and checks the whole. */
void fs_end_experiment_flags(struct fs_experiment_flags *flags, char **words);

#endif
