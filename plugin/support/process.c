#include "plugin/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_SIGNALLED = 128 };

char *fs_installed(const char *part) {
  const char *self = fs_real_path("/proc/self/exe"); /* PREFIX/bin/PROGRAM */
  if (!self)
    fs_die("cannot find this program's own path in /proc: %s", strerror(errno));
  const char *prefix = fs_parent_directory(fs_parent_directory(self));
  return fs_sprintf("%s/%s", fs_equal(prefix, "/") ? "" : prefix, part);
}

char *fs_llvm_tool(const char *name) {
  return fs_sprintf("%s/%s", FUNCSPEC_LLVM_BIN, name);
}

static char *search(const char *path, const char *name, bool may_be_ours) {
  fs_each_string (directory, fs_split(path ? path : "/bin:/usr/bin", ":")) {
    char *file = fs_sprintf("%s/%s", *directory ? directory : ".", name);
    const char *real = access(file, X_OK) || fs_is_directory(file) ? NULL : fs_real_path(file);
    if (real && (may_be_ours || !strstr(fs_base_name(real), "funcspec")))
      return file;
  }
  return NULL;
}

char *fs_find_program(const char *name) {
  if (strchr(name, '/'))
    return access(name, X_OK) ? NULL : fs_sprintf("%s", name);
  return search(getenv("PATH"), name, true);
}

char *fs_find_shadowed(const char *path, const char *name) {
  return search(path, name, false);
}

void fs_prepend_path(const char *variable, const char *directory) {
  if (strchr(directory, ':'))
    fs_die("'%s' cannot go on %s; install to a path without a colon", directory, variable);
  const char *old = getenv(variable);
  setenv(variable, old && *old ? fs_sprintf("%s:%s", directory, old) : directory, 1);
}

static int cannot_run(const char *program, int error) {
  bool part_of_llvm = error == ENOENT && fs_after(program, FUNCSPEC_LLVM_BIN);
  fs_error("cannot run '%s': %s%s", program, strerror(error),
           part_of_llvm ? "; `funcspec doctor` says what to install" : "");
  return FS_STATUS_NOT_FOUND;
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
