#include "plugin/support/run_log.h"

#include "plugin/support/support.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void fs_log_append(const char *log, json_t *event) {
  /* A build may outlive the run that started it. Its links must not fail for want of a log. */
  int file = log && event ? open(log, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file >= 0) {
    /* One write, so that the lines of parallel links do not mix. */
    const char *line = fs_sprintf("%s\n", (char *)fs_keep(json_dumps(event, JSON_COMPACT)));
    if (write(file, line, strlen(line)) < 0)
      fs_warn("cannot write to '%s'; the closing line will miss this link", log);
    close(file);
  }
  json_decref(event);
}

void fs_log_skip(const char *log, const char *output, const char *reason, const char *detail) {
  fs_log_append(log, json_pack("{ss so* ss ss}", "event", "skipped", "output", json_string(output),
                               "reason", reason, "detail", detail));
}

json_t *fs_log_parse(const char *text) {
  json_t *events = json_array();
  while (*text) {
    size_t length = strcspn(text, "\n");
    json_t *event = json_loadb(text, length, 0, NULL);
    if (event)
      json_array_append_new(events, event);
    text += length + (text[length] != 0);
  }
  return events;
}

json_t *fs_log_read(const char *log) {
  const char *text = fs_read_file(log);
  return fs_log_parse(text ? text : "");
}

const char *fs_json_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

double fs_json_number(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

int64_t fs_json_count(const json_t *object, const char *key) {
  /* No real count comes near the bound, which keeps sums of them from overflowing. */
  const double bound = 0x1p40, number = fs_json_number(object, key);
  return (int64_t)(number > bound ? bound : number < -bound ? -bound : number);
}

struct fs_log_totals fs_log_total(const json_t *events) {
  struct fs_log_totals totals = {0};
  size_t i;
  const json_t *event;
  json_array_foreach (events, i, event) {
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
