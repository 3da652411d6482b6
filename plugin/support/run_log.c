#include "plugin/support/build.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

json_t *fs_log_parse(const char *text) {
  json_t *events = json_array();
  fs_each_string (line, fs_split(text, "\n"))
    json_array_append_new(events, json_loads(line, 0, NULL));
  return events;
}

json_t *fs_log_read(const char *log) {
  return fs_log_parse(fs_read_file(log));
}

struct fs_log_totals fs_log_total(const json_t *events) {
  struct fs_log_totals totals = {0};
  fs_each_item (event, events) {
    const char *kind = fs_json_text(event, "event");
    if (fs_equal(kind, "link")) {
      totals.links++;
      totals.clones += fs_json_count(event, "clones");
      totals.growth_bytes += fs_json_count(event, "growth_bytes");
      totals.budget_bytes += fs_json_count(event, "budget_bytes");
      totals.saved_cycles += fs_json_number(event, "saved_cycles");
    } else if (fs_equal(kind, "output")) {
      totals.instrumented += json_is_true(json_object_get(event, "instrumented"));
    } else if (fs_equal(kind, "probe")) {
      totals.probes++;
    } else if (fs_equal(kind, "skipped") && totals.skipped++ == 0) {
      const char *output = fs_base_name(fs_json_text(event, "output"));
      totals.first_skip =
          fs_sprintf("%s%s%s", output, *output ? ": " : "", fs_json_text(event, "detail"));
    }
  }
  return totals;
}

/* ---- Names of reports ---- */

static char *with_infix(const char *report, const char *infix) {
  const char *extension = fs_ends_with(report, ".json") ? ".json" : "";
  return fs_sprintf("%.*s.%s%s", (int)(strlen(report) - strlen(extension)), report, infix,
                    extension);
}

/* The hash tells apart outputs of one name in different directories. */
static char *own_name(const char *report, const char *output) {
  const char *path = fs_absolute(output);
  uint32_t hash = (uint32_t)fs_digest(FS_EMPTY_DIGEST, path, strlen(path));
  return with_infix(report, fs_sprintf("%s.%08x", fs_base_name(output), hash));
}

static bool is_one_file(const char *report) {
  struct stat status;
  return !strstr(report, "%o") && !fs_ends_with(report, "/") && !fs_after(report, "/dev/") &&
         (stat(report, &status) || S_ISREG(status.st_mode));
}

const char *fs_report_claim(const char *report, const char *output) {
  const char *log = getenv(FS_RUN_LOG);
  int lock = log && is_one_file(report) ? open(log, O_RDONLY | O_CLOEXEC) : -1;
  if (lock < 0)
    return report;
  flock(lock, LOCK_EX);
  const char *own_path = own_name(fs_absolute(report), output);
  const char *asked = fs_escape_path(fs_absolute(report)), *own = fs_escape_path(own_path);
  json_t *events = fs_log_read(log);
  fs_each_item (event, events) {
    if (fs_equal(fs_json_text(event, "asked"), asked)) {
      if (!fs_equal(fs_json_text(event, "own"), own))
        report = own_path;
      break;
    }
  }
  json_decref(events);
  fs_log(json_pack("{ss ss ss}", "event", "report", "asked", asked, "own", own), &fs_terminal);
  close(lock);
  return report;
}

const char *fs_report_settle(const json_t *events) {
  const char *pattern = NULL;
  json_t *first_claims = fs_new_map();
  fs_each_item (event, events) {
    const char *asked = fs_json_text(event, "asked");
    if (!*asked)
      continue;
    const json_t *first = json_object_get(first_claims, asked);
    if (!first) {
      json_object_set(first_claims, asked, event);
    } else if (json_is_object(first) &&
               !fs_equal(fs_json_text(first, "own"), fs_json_text(event, "own"))) {
      /* This fails only if the first link wrote no report, and then there is none to lose. */
      (void)rename(fs_unescape_path(asked), fs_unescape_path(fs_json_text(first, "own")));
      json_object_set_new(first_claims, asked, json_null());
      pattern = with_infix(fs_unescape_path(asked), "*");
    }
  }
  return pattern;
}
