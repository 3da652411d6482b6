#include "plugin/support/process.h"

#include "plugin/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

char *fs_installed(const char *part) {
  char *prefix = realpath("/proc/self/exe", NULL);
  if (!prefix)
    fs_die("cannot find this program's own path in /proc: %s", strerror(errno));
  fs_keep(prefix);
  for (int level = 0; level < 2; level++) { /* PREFIX/bin/PROGRAM */
    char *slash = strrchr(prefix, '/');
    if (slash)
      *slash = 0;
  }
  return fs_sprintf("%s/%s", prefix, part);
}

char *fs_llvm_tool(const char *name) {
  return fs_sprintf("%s/%s", FUNCSPEC_LLVM_BIN, name);
}

char *fs_find_program(const char *name) {
  if (strchr(name, '/'))
    return access(name, X_OK) ? NULL : fs_sprintf("%s", name);
  const char *path = getenv("PATH");
  char *rest = fs_sprintf("%s", path ? path : "/bin:/usr/bin");
  for (const char *directory; (directory = strsep(&rest, ":"));) {
    char *file = fs_sprintf("%s/%s", *directory ? directory : ".", name);
    if (access(file, X_OK) == 0 && !fs_is_directory(file))
      return file;
  }
  return NULL;
}

char *fs_find_shadowed(const char *path, const char *name) {
  char *rest = fs_sprintf("%s", path ? path : "/bin:/usr/bin");
  for (const char *directory; (directory = strsep(&rest, ":"));) {
    char *file = fs_find_program(fs_sprintf("%s/%s", *directory ? directory : ".", name));
    char *real = file ? realpath(file, NULL) : NULL;
    if (real && !strstr(fs_base_name(fs_keep(real)), "funcspec"))
      return file;
  }
  return NULL;
}

void fs_prepend_path(const char *variable, const char *directory) {
  if (strchr(directory, ':'))
    fs_die("'%s' cannot go on %s; install to a path without a colon", directory, variable);
  const char *old = getenv(variable);
  setenv(variable, old && *old ? fs_sprintf("%s:%s", directory, old) : directory, 1);
}

void fs_append_options(const char *words) {
  const char *old = getenv("FUNCSPEC_OPTIONS");
  setenv("FUNCSPEC_OPTIONS", old ? fs_sprintf("%s %s", old, words) : words, 1);
}

static int cannot_run(const char *program, int error) {
  bool part_of_llvm = error == ENOENT && fs_after(program, FUNCSPEC_LLVM_BIN);
  fs_error("cannot run '%s': %s%s", program, strerror(error),
           part_of_llvm ? "; `funcspec doctor` says what to install" : "");
  return STATUS_NOT_FOUND;
}

void fs_exec(const char *const *command) {
  execvp(command[0], (char *const *)command);
  exit(cannot_run(command[0], errno));
}

static volatile sig_atomic_t running_child, pending_signal;

static void note_signal(int number) {
  pending_signal = number;
  /* The terminal sends its interrupt to the child as well. */
  if (running_child && number != SIGINT)
    kill(running_child, number);
}

void fs_defer_interrupts(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
  for (size_t i = 0; i < FS_COUNT(numbers); i++) {
    struct sigaction action;
    sigaction(numbers[i], NULL, &action);
    if (action.sa_handler == SIG_IGN) /* as under nohup */
      continue;
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(numbers[i], &action, NULL);
  }
}

int fs_interrupted(void) {
  return pending_signal;
}

int fs_shell_status(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
}

int fs_spawn(const char *const *command, const char *output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (output) {
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output, O_WRONLY | O_TRUNC, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  }
  fflush(stdout);
  pid_t child;
  int error = posix_spawnp(&child, command[0], &files, NULL, (char *const *)command, environ);
  posix_spawn_file_actions_destroy(&files);
  if (error)
    return cannot_run(command[0], error);
  running_child = child;
  int status;
  if (waitpid(child, &status, 0) < 0)
    fs_die("cannot wait for '%s': %s", command[0], strerror(errno));
  running_child = 0;
  return fs_shell_status(status);
}
