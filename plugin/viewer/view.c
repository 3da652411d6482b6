#include "plugin/viewer/view.h"

#include "plugin/support/run_log.h"
#include "plugin/viewer/gains.h"
#include "plugin/viewer/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_VERSION = 1 };

static const char *check_entries(const json_t *entries, const char *list, const char *format,
                                 const char *key) {
  if (!json_is_array(entries))
    return fs_sprintf("`%s` is not a list", list);
  size_t i;
  json_t *entry;
  json_error_t error;
  json_array_foreach (entries, i, entry)
    if (json_unpack_ex(entry, &error, JSON_VALIDATE_ONLY, format, "function", key))
      return fs_sprintf("entry %zu of `%s`: %s", i + 1, list, error.text);
  return NULL;
}

const char *fs_report_check(const json_t *report) {
  int64_t version = fs_json_count(report, "version");
  if (version > REPORT_VERSION)
    return fs_sprintf("it has version %" PRId64 " and we read %d; use a newer funcspec", version,
                      REPORT_VERSION);
  json_error_t error;
  if (json_unpack_ex((json_t *)report, &error, JSON_VALIDATE_ONLY, "{sF sF sF sF so so}", "version",
                     "budget_bytes", "growth_bytes", "saved_cycles", "clones", "rejected"))
    return fs_sprintf("%s", error.text);
  const char *problem =
      check_entries(json_object_get(report, "clones"), "clones", "{ss sF}", "bytes");
  return problem
             ? problem
             : check_entries(json_object_get(report, "rejected"), "rejected", "{ss ss}", "reason");
}

const char *fs_report_title(const json_t *report) {
  const char *output = fs_json_text(report, "output");
  return *output ? output : "The link";
}

const char *fs_report_summary(const json_t *report) {
  int64_t clones = (int64_t)json_array_size(json_object_get(report, "clones"));
  int64_t growth = fs_json_count(report, "growth_bytes");
  const char *sizes = fs_sprintf("%s clone%s, %s%s bytes of %s allowed", fs_grouped(clones),
                                 fs_plural(clones), growth < 0 ? "" : "+", fs_grouped(growth),
                                 fs_grouped(fs_json_count(report, "budget_bytes")));
  double cycles = fs_json_number(report, "saved_cycles");
  return cycles > 0 ? fs_sprintf("%s, %s", sizes, fs_gain_phrase(report, cycles)) : sizes;
}

const char *fs_entry_name(const json_t *entry) {
  return fs_sprintf("%s%s%s", fs_equal(fs_json_text(entry, "kind"), "region") ? "part of " : "",
                    fs_demangle(fs_json_text(entry, "function")),
                    json_is_true(json_object_get(entry, "guarded")) ? ", guarded" : "");
}

const char *fs_entry_place(const json_t *entry) {
  const char *file = fs_json_text(entry, "file");
  int64_t line = fs_json_count(entry, "line");
  return *file && line ? fs_sprintf("%s:%" PRId64, file, line) : file;
}

/* Neighbours that read alike, such as the clones of one function, are named once. */
static const char *join(const json_t *list, const char *(*describe)(const json_t *item)) {
  struct fs_text text;
  fs_text_open(&text);
  size_t i;
  const json_t *item;
  const char *previous = NULL;
  json_array_foreach (list, i, item) {
    const char *description = describe(item);
    if (!fs_equal(previous, description))
      fprintf(text.out, "%s%s", i ? ", " : "", description);
    previous = description;
  }
  return fs_text_close(&text);
}

/* A value may be the address of a function, under its mangled name. */
static const char *describe_constant(const json_t *constant) {
  const char *value = fs_json_text(constant, "value");
  if (json_is_true(json_object_get(constant, "phrase")))
    return fs_sprintf("%s %s", fs_json_text(constant, "name"), value);
  int sigil = *value == '&' || *value == '@';
  return fs_sprintf("%s = %.*s%s", fs_json_text(constant, "name"), sigil, value,
                    fs_demangle(value + sigil));
}

static const char *describe_caller(const json_t *caller) {
  const char *symbol = json_is_string(caller) ? json_string_value(caller) : "";
  const char *suffix = strstr(symbol, ".funcspec.");
  if (!suffix)
    return fs_demangle(symbol);
  return fs_sprintf("%s (clone)", fs_demangle(fs_sprintf("%.*s", (int)(suffix - symbol), symbol)));
}

const char *fs_report_drift(const json_t *report) {
  const json_t *changed = json_object_get(report, "changed");
  if (!json_array_size(changed))
    return "";
  return fs_sprintf("%.0f%% of the profile's counts still match. Changed since it was made: %s",
                    floor(100 * fs_json_number(report, "matching_share")),
                    join(changed, describe_caller));
}

const char *fs_entry_constants(const json_t *entry) {
  return join(json_object_get(entry, "constants"), describe_constant);
}

const char *fs_entry_callers(const json_t *entry) {
  return join(json_object_get(entry, "callers"), describe_caller);
}

static const char *bytes_cell(const json_t *entry, const char *key) {
  return json_object_get(entry, key) ? fs_grouped(fs_json_count(entry, key)) : "";
}

static const char *gain_cell(const json_t *report, const json_t *entry) {
  if (!json_object_get(entry, "saved_cycles"))
    return "";
  double cycles = fs_json_number(entry, "saved_cycles");
  return cycles > 0 ? fs_gain_text(report, cycles) : "-";
}

struct ranked {
  const json_t *entry;
  size_t index;
  double cycles;
};

static int by_falling_gain(const void *left, const void *right) {
  const struct ranked *a = left, *b = right;
  if (a->cycles != b->cycles)
    return a->cycles > b->cycles ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

static struct fs_table fill(struct fs_table table, const json_t *report, const char *list,
                            void (*add_row)(struct fs_strings *cells, const json_t *entry)) {
  const json_t *entries = json_object_get(report, list);
  table.gain_title = fs_gain_title(report);
  table.height = json_array_size(entries);
  struct ranked *rows = fs_allocate(table.height, sizeof *rows);
  size_t i;
  const json_t *entry;
  json_array_foreach (entries, i, entry)
    rows[i] = (struct ranked){entry, i, fs_json_number(entry, "saved_cycles")};
  qsort(rows, table.height, sizeof *rows, by_falling_gain);
  for (i = 0; i < table.height; i++) {
    if (!table.columns[0].title)
      fs_append(&table.cells, gain_cell(report, rows[i].entry));
    add_row(&table.cells, rows[i].entry);
  }
  return table;
}

static void add_clone(struct fs_strings *cells, const json_t *clone) {
  fs_append_all(cells,
                FS_LIST(bytes_cell(clone, "bytes"), fs_entry_name(clone), fs_entry_constants(clone),
                        fs_entry_callers(clone), fs_entry_place(clone)));
}

struct fs_table fs_clone_table(const json_t *report) {
  static const struct fs_column columns[] = {{NULL, FS_NUMBER},     {"Bytes", FS_NUMBER},
                                             {"Function", FS_TEXT}, {"Constants", FS_TEXT},
                                             {"Callers", FS_NAMES}, {"Source", FS_TEXT}};
  return fill((struct fs_table){.title = "Clones", .columns = columns, .width = FS_COUNT(columns)},
              report, "clones", add_clone);
}

static void add_rejected(struct fs_strings *cells, const json_t *entry) {
  fs_append_all(cells, FS_LIST(bytes_cell(entry, "bytes"), fs_entry_name(entry),
                               fs_entry_constants(entry), fs_json_text(entry, "reason"),
                               fs_json_text(entry, "remedy"), fs_json_text(entry, "detail")));
}

struct fs_table fs_rejected_table(const json_t *report) {
  static const struct fs_column columns[] = {
      {NULL, FS_NUMBER},   {"Bytes", FS_NUMBER}, {"Function", FS_TEXT}, {"Constants", FS_TEXT},
      {"Reason", FS_TEXT}, {"Remedy", FS_TEXT},  {"Detail", FS_TEXT}};
  return fill(
      (struct fs_table){.title = "Not cloned", .columns = columns, .width = FS_COUNT(columns)},
      report, "rejected", add_rejected);
}

static void add_limit(struct fs_strings *cells, const json_t *limit) {
  fs_append_all(cells, FS_LIST(bytes_cell(limit, "count"), fs_json_text(limit, "limit"),
                               fs_json_text(limit, "detail")));
}

struct fs_table fs_limit_table(const json_t *report) {
  static const struct fs_column columns[] = {
      {"Times", FS_NUMBER}, {"Limit", FS_TEXT}, {"Effect", FS_TEXT}};
  return fill(
      (struct fs_table){.title = "Limits reached", .columns = columns, .width = FS_COUNT(columns)},
      report, "limits", add_limit);
}

static int64_t sum_bytes(const json_t *report, const char *list) {
  int64_t bytes = 0;
  size_t i;
  const json_t *entry;
  json_array_foreach (json_object_get(report, list), i, entry)
    bytes += fs_json_count(entry, "bytes");
  return bytes;
}

void fs_report_shares(const json_t *report, struct fs_share shares[FS_SHARES]) {
  shares[0] = (struct fs_share){"clones", sum_bytes(report, "clones")};
  shares[1] = (struct fs_share){"guards", sum_bytes(report, "hosts")};
  shares[2] = (struct fs_share){"library calls", fs_json_count(report, "library_bytes")};
  shares[3] = (struct fs_share){"originals removed", -sum_bytes(report, "removed")};
}
