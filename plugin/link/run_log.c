/* The links of a parallel build share the log, so each line goes out in one appending write. */
#include "plugin/link/run_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

void fs_log(json_t *event, const struct fs_sink *sink) {
  const char *path = getenv(FS_RUN_LOG);
  char *text = path && *path ? json_dumps(event, JSON_COMPACT) : NULL;
  json_decref(event);
  if (!text)
    return;
  struct iovec line[] = {{text, strlen(text)}, {"\n", 1}};
  int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (log < 0 || writev(log, line, 2) < 0)
    fs_say(sink, FS_WARNING, "cannot write to FUNCSPEC_RUN_LOG '%s': %s", path, strerror(errno));
  if (log >= 0)
    close(log);
  free(text);
}

/* A name that is unknown or not UTF-8 becomes null. */
void fs_log_skipped(const char *output, const char *reason, const char *detail,
                    const struct fs_sink *sink) {
  fs_log(json_pack("{ss so? ss ss}", "event", "skipped", "output", json_string(output), "reason",
                   reason, "detail", detail),
         sink);
}
