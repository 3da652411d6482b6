#include "plugin/measure/step.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, TAIL_BYTES = 1 << 16, STREAMS = 2 };

/* The pipes outlive each command, since a server goes on printing after the one that started it. */
static struct {
  int pipes[STREAMS][2];
  pid_t child;
  int status;
  char tail[2 * TAIL_BYTES];
  size_t tail_size;
  fs_listener *listener;
  void *context;
} step;

/* ---- Output ---- */

/* Takes what the pipes hold now, and no more, so that an endless writer cannot keep us here. */
static void drain(void) {
  for (int stream = 0; stream < STREAMS; stream++) {
    int waiting = 0;
    ioctl(step.pipes[stream][0], FIONREAD, &waiting);
    while (waiting > 0) {
      if (step.tail_size > TAIL_BYTES) {
        memmove(step.tail, step.tail + step.tail_size - TAIL_BYTES, TAIL_BYTES);
        step.tail_size = TAIL_BYTES;
      }
      char *data = step.tail + step.tail_size;
      ssize_t size = read(step.pipes[stream][0], data, TAIL_BYTES);
      if (size <= 0)
        break;
      if (step.listener)
        step.listener(step.context, stream == 0, data, (size_t)size);
      step.tail_size += (size_t)size;
      waiting -= (int)size;
    }
  }
}

void fs_listen(fs_listener *listener, void *context) {
  step.listener = listener;
  step.context = context;
}

const char *fs_step_output(void) {
  return fs_sprintf("%.*s", (int)step.tail_size, step.tail);
}

/* ---- Running ---- */

void fs_begin_step(const char *const *command) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (int stream = 0; stream < STREAMS; stream++) {
    if (!step.pipes[stream][1] && pipe2(step.pipes[stream], O_CLOEXEC))
      fs_die("cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_adddup2(&files, step.pipes[stream][1], STDOUT_FILENO + stream);
  }
  drain();
  if (fs_interrupted())
    fs_die("interrupted");
  int error = posix_spawnp(&step.child, command[0], &files, NULL, (char *const *)command, environ);
  posix_spawn_file_actions_destroy(&files);
  step.status = error ? FS_STATUS_NOT_FOUND : FS_STILL_RUNNING;
  step.tail_size = 0;
  if (error)
    step.tail_size = (size_t)snprintf(step.tail, sizeof step.tail, "cannot run '%.999s': %s\n",
                                      command[0], strerror(error));
}

static void reap(void) {
  int status;
  for (pid_t child; (child = waitpid(-1, &status, WNOHANG)) > 0;)
    if (child == step.child)
      step.status = fs_shell_status(status);
}

/* Signals are let in only during the poll, so that none comes between the test and the sleep. */
static bool await(bool (*is_done)(const void *context), const void *context, double seconds) {
  sigset_t all, usual;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &usual);
  double deadline = fs_wall_seconds() + seconds;
  bool done;
  for (;;) {
    reap();
    done = is_done(context);
    drain();
    if (done || fs_interrupted() || fs_wall_seconds() >= deadline)
      break;
    struct pollfd streams[] = {{step.pipes[0][0], POLLIN, 0}, {step.pipes[1][0], POLLIN, 0}};
    ppoll(streams, STREAMS, &(struct timespec){.tv_sec = 1}, &usual);
  }
  sigprocmask(SIG_SETMASK, &usual, NULL);
  if (fs_interrupted())
    fs_die("interrupted");
  return done;
}

static bool step_has_ended(const void *context) {
  (void)context;
  return step.status != FS_STILL_RUNNING;
}

int fs_await_step(double seconds) {
  await(step_has_ended, NULL, seconds);
  return step.status;
}

int fs_run_step(const char *const *command) {
  fs_begin_step(command);
  return fs_await_step(INFINITY);
}

const char *const *fs_in_shell(const char *command) {
  struct fs_strings words = {0};
  fs_append_all(&words, FS_LIST("/bin/sh", "-c", command));
  return words.items;
}

static bool only_spared_are_left(const void *spared) {
  return !fs_children_of(getpid(), *(const fs_ids *)spared).count;
}

bool fs_await_children(fs_ids spared, double seconds) {
  return await(only_spared_are_left, &spared, seconds);
}

/* ---- Clocks ---- */

static double read_clock(clockid_t clock) {
  struct timespec now;
  return clock_gettime(clock, &now) ? 0 : (double)fs_nanoseconds(now) / 1e9;
}

double fs_wall_seconds(void) {
  return read_clock(CLOCK_MONOTONIC);
}

/* The CPU time of the children that a process has waited for: fields 16 and 17 of its `stat`. The
 * second field there is a name that may hold anything. */
static double seconds_of_ended_children(pid_t process) {
  enum { FIELD_AFTER_NAME = 3, CHILD_USER_TICKS = 16 };
  const char *text = fs_read_file(fs_sprintf("/proc/%d/stat", process));
  const char *field = text ? strrchr(text, ')') : NULL;
  for (int number = FIELD_AFTER_NAME; field && number <= CHILD_USER_TICKS; number++)
    field = strchr(field + 1, ' ');
  if (!field)
    return 0;
  char *rest;
  double user_ticks = strtod(field, &rest);
  return (user_ticks + strtod(rest, NULL)) / (double)sysconf(_SC_CLK_TCK);
}

static double seconds_of_living_descendants(pid_t parent) {
  fs_ids children = fs_children_of(parent, (fs_ids){0});
  double seconds = 0;
  fs_each (child, children) {
    clockid_t clock;
    if (!clock_getcpuclockid(*child, &clock))
      seconds += read_clock(clock) + seconds_of_ended_children(*child) +
                 seconds_of_living_descendants(*child);
  }
  return seconds;
}

double fs_cpu_seconds(void) {
  struct rusage ended;
  getrusage(RUSAGE_CHILDREN, &ended);
  return (double)(ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) +
         (double)(ended.ru_utime.tv_usec + ended.ru_stime.tv_usec) / 1e6 +
         seconds_of_living_descendants(getpid());
}

/* ---- Progress ---- */

void fs_show_progress(const char *phase, size_t done, size_t total) {
  if (!isatty(STDERR_FILENO)) {
    if (done == 0)
      fprintf(stderr, "%s\n", phase);
    return;
  }
  fputs("\r\033[K", stderr);
  if (done == total)
    return;
  fprintf(stderr, "%s [", phase);
  for (size_t i = 0; i < BAR_WIDTH; i++)
    fputc(i < done * BAR_WIDTH / total ? '#' : '.', stderr);
  fprintf(stderr, "] %zu/%zu ", done, total);
}
