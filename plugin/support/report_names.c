#include "plugin/support/report_names.h"

#include "plugin/support/run_log.h"
#include "plugin/support/support.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static char *with_infix(const char *report, const char *infix) {
  const char *extension = fs_ends_with(report, ".json") ? ".json" : "";
  return fs_sprintf("%.*s.%s%s", (int)(strlen(report) - strlen(extension)), report, infix,
                    extension);
}

/* The hash tells apart outputs of one name in different directories. */
static char *own_name(const char *report, const char *output) {
  const char *path = fs_absolute(output);
  uint32_t hash = (uint32_t)fs_hash(path, strlen(path));
  return with_infix(report, fs_sprintf("%s.%08x", fs_base_name(output), hash));
}

static bool is_one_file(const char *report) {
  struct stat status;
  return !strstr(report, "%o") && !fs_ends_with(report, "/") && !fs_after(report, "/dev/") &&
         (stat(report, &status) || S_ISREG(status.st_mode));
}

const char *fs_report_claim(const char *log, const char *report, const char *output) {
  int lock = is_one_file(report) ? open(log, O_RDONLY | O_CLOEXEC) : -1;
  if (lock < 0)
    return report;
  flock(lock, LOCK_EX);
  const char *asked = fs_absolute(report), *own = own_name(asked, output);
  json_t *events = fs_log_read(log);
  size_t i;
  const json_t *event;
  json_array_foreach (events, i, event) {
    if (fs_equal(fs_json_text(event, "asked"), asked)) {
      if (!fs_equal(fs_json_text(event, "own"), own))
        report = own;
      break;
    }
  }
  json_decref(events);
  fs_log_append(log, json_pack("{ss ss ss}", "event", "report", "asked", asked, "own", own));
  close(lock);
  return report;
}

const char *fs_report_settle(const json_t *events) {
  const char *pattern = NULL;
  json_t *first_claims = json_object();
  size_t i;
  json_t *event;
  json_array_foreach (events, i, event) {
    const char *asked = fs_json_text(event, "asked");
    if (!*asked)
      continue;
    const json_t *first = json_object_get(first_claims, asked);
    if (!first) {
      json_object_set(first_claims, asked, event);
    } else if (json_is_object(first) &&
               !fs_equal(fs_json_text(first, "own"), fs_json_text(event, "own"))) {
      /* This fails only if the first link wrote no report, and then there is none to lose. */
      (void)rename(asked, fs_json_text(first, "own"));
      json_object_set_new(first_claims, asked, json_null());
      pattern = with_infix(asked, "*");
    }
  }
  json_decref(first_claims);
  return pattern;
}
