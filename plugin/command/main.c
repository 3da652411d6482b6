/* funcspec: finds the subcommand, and owns help, the version and usage errors. */
#include "plugin/command/commands.h"

#include <errno.h>
#include <string.h>

enum { STATUS_USAGE = 2 };

static const struct fs_command *const commands[] = {
    &fs_run_command,     &fs_train_command,   &fs_report_command, &fs_tune_command,
    &fs_profile_command, &fs_inspect_command, &fs_doctor_command,
};

static const struct fs_command *current;

static void print_usage(FILE *out) {
  if (current)
    fprintf(out, "usage: funcspec %s%s%s\n", current->name, *current->usage ? " " : "",
            current->usage);
  else
    fputs("usage: funcspec COMMAND [ARGUMENT...] | --help | --version\n", out);
}

void fs_exit_with_usage(void) {
  print_usage(stderr);
  exit(STATUS_USAGE);
}

int fs_next_flag(int argc, char **argv, const char *letters, const struct option *flags) {
  opterr = 0;
  int flag = getopt_long(argc, argv, letters, flags, NULL);
  if (flag == '?')
    fs_usage_error("unknown flag '%s'", argv[optind - 1]);
  if (flag == ':')
    fs_usage_error("'%s' needs a value", argv[optind - 1]);
  return flag;
}

static int print_help(void) {
  print_usage(stdout);
  if (current) {
    printf("\n%s.\n\n%s", current->summary, current->help);
    return EXIT_SUCCESS;
  }
  puts("\nClones hot code on the constants that reach it, at link time, under a size budget.\n"
       "To start: funcspec train --pgo --clean 'make clean' -- ./app typical-input\n"
       "Or with no training: make clean && funcspec run -- make\n\nCommands (each has --help):");
  for (size_t i = 0; i < FS_COUNT(commands); i++)
    printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
  puts("\nOptions of a link, for `funcspec run`, FUNCSPEC_OPTIONS or -Wl,--funcspec=OPTION:");
  fs_options_write_help(stdout);
  return EXIT_SUCCESS;
}

static bool asks_for_help(const char *word) {
  return fs_equal(word, "--help") || fs_equal(word, "-h");
}

static void select_command(const char *name) {
  for (size_t i = 0; i < FS_COUNT(commands); i++)
    if (fs_equal(name, commands[i]->name))
      current = commands[i];
  if (!current)
    fs_usage_error("unknown command '%s'", name);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2)
    fs_usage_error("no command given");
  if (fs_equal(argv[1], "--version")) {
    puts("funcspec " FUNCSPEC_VERSION " (LLVM " FUNCSPEC_LLVM_VERSION ")");
    return EXIT_SUCCESS;
  }
  if (asks_for_help(argv[1]) || fs_equal(argv[1], "help")) {
    if (argc > 2)
      select_command(argv[2]);
    return print_help();
  }
  select_command(argv[1]);
  return asks_for_help(argv[2]) ? print_help() : current->run(argc - 1, argv + 1);
}

int main(int argc, char **argv) {
  int status = dispatch(argc, argv);
  if (fflush(stdout) || ferror(stdout))
    fs_die("cannot write the output: %s", strerror(errno));
  return status;
}
