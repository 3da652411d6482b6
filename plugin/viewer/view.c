#include "plugin/viewer/view.h"

#include <inttypes.h>
#include <math.h>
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
  return fs_json_number(report, "saved_cycles") > 0
             ? fs_sprintf("%s, %s", sizes, fs_gain_phrase(report, report))
             : sizes;
}

const char *fs_entry_name(const json_t *entry) {
  return fs_sprintf("%s%s%s", fs_equal(fs_json_text(entry, "kind"), "region") ? "part of " : "",
                    fs_demangle(fs_json_text(entry, "function")),
                    json_is_true(json_object_get(entry, "guarded")) ? ", guarded" : "");
}

bool fs_is_shortcut(const json_t *clone) {
  return fs_equal(fs_json_text(clone, "kind"), "shortcut");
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
  const char *previous = NULL;
  fs_each_item (item, list) {
    const char *description = describe(item);
    if (!fs_equal(previous, description))
      fprintf(text.out, "%s%s", previous ? ", " : "", description);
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

static const char *describe_symbol(const json_t *item) {
  const char *symbol = json_is_string(item) ? json_string_value(item) : "";
  const char *suffix = strstr(symbol, ".funcspec.");
  if (!suffix)
    return fs_demangle(symbol);
  return fs_sprintf("%s (clone)", fs_demangle(fs_sprintf("%.*s", (int)(suffix - symbol), symbol)));
}

const char *fs_entry_constants(const json_t *entry) {
  return join(json_object_get(entry, "constants"), describe_constant);
}

const char *fs_entry_symbols(const json_t *entry, const char *list) {
  return join(json_object_get(entry, list), describe_symbol);
}

static const char *count_cell(const json_t *entry, const char *key) {
  return json_object_get(entry, key) ? fs_grouped(fs_json_count(entry, key)) : "";
}

static const char *gain_cell(const json_t *report, const json_t *entry) {
  if (!json_object_get(entry, "saved_cycles"))
    return "";
  return fs_json_number(entry, "saved_cycles") > 0 ? fs_gain_text(report, entry) : "-";
}

static struct fs_grid use_grid(const json_t *report) {
  size_t first = json_object_get(report, "measured") ? 0 : 1; /* only training measures */
  struct fs_grid grid =
      fs_new_grid("On the workload", &"nnnnntt"[first],
                  FS_LIST("Measured gain", "Entries", "Guard passed", "Cycles expected",
                          "By the count", "Function", "Constants") +
                      first);
  const json_t *clones = fs_sorted_by(json_object_get(report, "clones"), "counted_entries");
  fs_each_item (clone, clones) {
    const json_t *measured = json_object_get(clone, "measured");
    double entries = fs_json_number(clone, "counted_entries"),
           visits = fs_json_number(clone, "guard_visits");
    const char *gain =
        measured ? fs_sprintf("%.1f%%", 100 * fs_json_number(measured, "saved")) : "not measured";
    const char *passed = visits > 0 ? fs_sprintf("%.1f%%", 100 * fmin(entries / visits, 1)) : "";
    if (json_object_get(clone, "counted_entries"))
      fs_add_row(&grid,
                 FS_LIST(gain, count_cell(clone, "counted_entries"), passed,
                         fs_rounded(fs_json_number(clone, "saved_cycles")),
                         fs_rounded(entries * fs_json_number(clone, "saved_cycles_per_entry")),
                         fs_entry_name(clone), fs_entry_constants(clone)) +
                     first);
  }
  return grid;
}

void fs_report_grids(const json_t *report, struct fs_grid grids[FS_GRIDS]) {
  const char *gain = fs_wording_of(report)->title;
  grids[FS_CLONES] = fs_new_grid(
      "Clones", "nnttlt", FS_LIST(gain, "Bytes", "Function", "Constants", "Callers", "Source"));
  const json_t *entries = fs_sorted_by(json_object_get(report, "clones"), "saved_cycles");
  fs_each_item (clone, entries)
    fs_add_row(&grids[FS_CLONES],
               FS_LIST(gain_cell(report, clone), count_cell(clone, "bytes"), fs_entry_name(clone),
                       fs_entry_constants(clone), fs_entry_symbols(clone, "callers"),
                       fs_entry_place(clone)));

  grids[FS_USE] = use_grid(report);

  grids[FS_REJECTED] =
      fs_new_grid("Not cloned", "nntttt-",
                  FS_LIST(gain, "Bytes", "Function", "Constants", "Reason", "Remedy", "Detail"));
  entries = fs_sorted_by(json_object_get(report, "rejected"), "saved_cycles");
  fs_each_item (entry, entries)
    fs_add_row(&grids[FS_REJECTED],
               FS_LIST(gain_cell(report, entry), count_cell(entry, "bytes"), fs_entry_name(entry),
                       fs_entry_constants(entry), fs_json_text(entry, "reason"),
                       fs_json_text(entry, "remedy"), fs_json_text(entry, "detail")));

  grids[FS_LIMITS] = fs_new_grid("Limits reached", "ntt", FS_LIST("Times", "Limit", "Effect"));
  fs_each_entry (limit, report, "limits")
    fs_add_row(&grids[FS_LIMITS], FS_LIST(count_cell(limit, "count"), fs_json_text(limit, "limit"),
                                          fs_json_text(limit, "detail")));
}

static int64_t sum_bytes(const json_t *report, const char *list) {
  int64_t bytes = 0;
  fs_each_entry (entry, report, list)
    bytes += fs_json_count(entry, "bytes");
  return bytes;
}

void fs_report_shares(const json_t *report, struct fs_share shares[FS_SHARES]) {
  shares[0] = (struct fs_share){"clones", sum_bytes(report, "clones")};
  shares[1] = (struct fs_share){"guards", sum_bytes(report, "hosts")};
  shares[2] = (struct fs_share){"library calls", fs_json_count(report, "library_bytes")};
  shares[3] = (struct fs_share){"originals removed", -sum_bytes(report, "removed")};
}
