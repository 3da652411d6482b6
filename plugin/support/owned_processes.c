#include "plugin/support/owned.h"
#include "plugin/support/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a process has to end after SIGTERM, in polls. */
enum { POLL_MICROSECONDS = 5000, PATIENT_POLLS = 2000 };

static bool supervising;

static void do_nothing(int number) {
  (void)number;
}

static _Noreturn void wait_for(pid_t worker, const sigset_t *signals) {
  int status;
  while (waitpid(worker, &status, WNOHANG) != worker) {
    int number = sigwaitinfo(signals, NULL);
    if (number > 0 && number != SIGCHLD)
      kill(worker, number);
  }
  _exit(fs_shell_status(status));
}

void fs_start_supervising(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
  sigset_t signals, before;
  sigemptyset(&signals);
  for (size_t i = 0; i < FS_COUNT(numbers); i++)
    sigaddset(&signals, numbers[i]);
  /* Unlike an ignored signal, one with a handler has its default again in our children. */
  signal(SIGCHLD, do_nothing);
  signal(SIGPIPE, do_nothing);
  sigprocmask(SIG_BLOCK, &signals, &before);
  fflush(NULL);
  pid_t worker = fork();
  if (worker < 0)
    fs_die("cannot start a process: %s", strerror(errno));
  if (worker)
    wait_for(worker, &signals);
  fs_defer_interrupts();
  sigprocmask(SIG_SETMASK, &before, NULL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  supervising = true;
}

fs_ids fs_children_of(pid_t parent, fs_ids except) {
  fs_ids children = {0};
  fs_each_string (thread, fs_list_directory(fs_sprintf("/proc/%d/task", parent))) {
    char *rest = fs_read_file(fs_sprintf("%s/children", thread));
    for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
      if (!fs_contains(except, child))
        fs_add(children, child);
  }
  return children;
}

/* Only direct children are signalled, since a child's id cannot be reused before we reap it. */
void fs_end_children(fs_ids spared) {
  fs_ids asked = {0};
  for (unsigned polls = 0, left = supervising; left; polls++) {
    fs_ids children = fs_children_of(getpid(), spared);
    left = 0;
    fs_each (child, children) {
      bool is_new = !fs_contains(asked, *child);
      if (is_new)
        fs_add(asked, *child);
      /* One that now belongs to another user cannot be ended, so it is not waited for. */
      left += !kill(*child, is_new ? SIGTERM : polls > PATIENT_POLLS ? SIGKILL : 0);
      waitpid(*child, NULL, WNOHANG);
    }
    if (left)
      usleep(POLL_MICROSECONDS);
  }
}
