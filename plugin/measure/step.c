#include "plugin/measure/step.h"

#include "plugin/support/process.h"
#include "plugin/support/support.h"

#include <unistd.h>

enum { BAR_WIDTH = 30 };

const char *fs_step_output(void) {
  static const char *file;
  if (!file)
    file = fs_scratch_file();
  return file;
}

void fs_show_step_output(void) {
  const char *output = fs_read_file(fs_step_output());
  fputs(output ? output : "", stderr);
}

int fs_try_step(const char *const *command) {
  int status = fs_interrupted() ? 0 : fs_spawn(command, fs_step_output());
  if (fs_interrupted())
    fs_die("interrupted");
  return status;
}

void fs_run_step(const char *const *command, const char *what) {
  int status = fs_try_step(command);
  if (status) {
    fs_show_step_output();
    fs_die("%s failed with status %d", what, status);
  }
}

void fs_show_progress(const char *phase, size_t done, size_t total) {
  if (!isatty(STDERR_FILENO)) {
    if (done == 0)
      fprintf(stderr, "%s, %zu times\n", phase, total);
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
