/* How the links of a build talk to the `funcspec run` above them: each appends lines of JSON to
 * the file that FUNCSPEC_RUN_LOG names. The plugin writes the events `link` and `skipped`; the
 * linker wrapper adds `skipped`, `probe` and `report`, and wrappers/training.h has two more. */
#ifndef FUNCSPEC_SUPPORT_RUN_LOG_H
#define FUNCSPEC_SUPPORT_RUN_LOG_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define FS_RUN_LOG "FUNCSPEC_RUN_LOG"

/* Takes over the event. Does nothing for a null `log`, which is a link outside `funcspec run`. */
void fs_log_append(const char *log, json_t *event);
void fs_log_skip(const char *log, const char *output, const char *reason, const char *detail);

/* An array of the events; a line that is not one is left out. */
json_t *fs_log_parse(const char *text);
json_t *fs_log_read(const char *log);

/* A member of an object, or "" or 0 where it has none of that type. */
const char *fs_json_text(const json_t *object, const char *key);
int64_t fs_json_count(const json_t *object, const char *key);
double fs_json_number(const json_t *object, const char *key);

struct fs_log_totals {
  int64_t links, probes, skipped, instrumented;
  int64_t clones, growth_bytes, budget_bytes;
  double saved_cycles;
  const char *first_skip; /* `OUTPUT: WHY`, or null */
};
struct fs_log_totals fs_log_total(const json_t *events);

#endif
