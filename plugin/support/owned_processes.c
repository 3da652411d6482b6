#include "plugin/support/files.h"
#include "plugin/support/owned.h"
#include "plugin/support/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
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

static bool has_pid(struct fs_pids pids, pid_t pid) {
  for (size_t i = 0; i < pids.count; i++)
    if (pids.items[i] == pid)
      return true;
  return false;
}

static void add_pid(struct fs_pids *pids, pid_t pid) {
  pid_t *items = reallocarray(pids->items, pids->count + 1, sizeof pid);
  if (!items)
    fs_die("out of memory");
  pids->items = items;
  pids->items[pids->count++] = pid;
}

struct fs_pids fs_children_of(pid_t parent, struct fs_pids except) {
  struct fs_pids children = {0};
  struct fs_strings threads = fs_list_directory(fs_sprintf("/proc/%d/task", parent));
  for (size_t i = 0; i < threads.count; i++) {
    char *rest = fs_read_file(fs_sprintf("%s/children", threads.items[i]));
    for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
      if (!has_pid(except, child))
        add_pid(&children, child);
  }
  return children;
}

/* Only direct children are signalled, since a child's id cannot be reused before we reap it. */
void fs_end_children(struct fs_pids spared) {
  struct fs_pids asked = {0};
  for (unsigned polls = 0, left = supervising; left; polls++) {
    struct fs_pids children = fs_children_of(getpid(), spared);
    left = 0;
    for (const pid_t *child = children.items; child < children.items + children.count; child++) {
      bool is_new = !has_pid(asked, *child);
      if (is_new)
        add_pid(&asked, *child);
      /* One that now belongs to another user cannot be ended, so it is not waited for. */
      left += !kill(*child, is_new ? SIGTERM : polls > PATIENT_POLLS ? SIGKILL : 0);
      waitpid(*child, NULL, WNOHANG);
    }
    free(children.items);
    if (left)
      usleep(POLL_MICROSECONDS);
  }
  free(asked.items);
}
