#include "plugin/viewer/feedback.h"

#include "plugin/support/run_log.h"
#include "plugin/viewer/counts.h"
#include "plugin/viewer/gains.h"

#include <math.h>
#include <stdlib.h>

struct row {
  const json_t *clone;
  size_t index;
  double entries;
};

static int by_falling_entries(const void *left, const void *right) {
  const struct row *a = left, *b = right;
  if (a->entries != b->entries)
    return a->entries > b->entries ? -1 : 1;
  return a->index < b->index ? -1 : 1;
}

static const char *guard_cell(const struct row *row) {
  double visits = fs_json_number(row->clone, "guard_visits");
  return visits > 0 ? fs_sprintf("%.1f%%", 100 * fmin(row->entries / visits, 1)) : "";
}

static const char *measured_cell(const json_t *clone) {
  const json_t *measured = json_object_get(clone, "measured");
  return measured ? fs_sprintf("%.1f%%", 100 * fs_json_number(measured, "saved")) : "not measured";
}

struct fs_table fs_use_table(const json_t *report) {
  static const struct fs_column columns[] = {
      {"Measured gain", FS_NUMBER},   {"Entries", FS_NUMBER},      {"Guard passed", FS_NUMBER},
      {"Cycles expected", FS_NUMBER}, {"By the count", FS_NUMBER}, {"Function", FS_TEXT},
      {"Constants", FS_TEXT}};
  size_t first = json_object_get(report, "measured") ? 0 : 1; /* only training measures */
  struct fs_table table = {
      .title = "On the workload", .columns = columns + first, .width = FS_COUNT(columns) - first};
  const json_t *clones = json_object_get(report, "clones"), *clone;
  struct row *rows = fs_allocate(json_array_size(clones), sizeof *rows);
  size_t i;
  json_array_foreach (clones, i, clone)
    if (json_object_get(clone, "counted_entries"))
      rows[table.height++] = (struct row){clone, i, fs_json_number(clone, "counted_entries")};
  qsort(rows, table.height, sizeof *rows, by_falling_entries);
  for (const struct row *row = rows; row < rows + table.height; row++)
    fs_append_all(&table.cells,
                  FS_LIST(measured_cell(row->clone),
                          fs_grouped(fs_json_count(row->clone, "counted_entries")), guard_cell(row),
                          fs_rounded(fs_json_number(row->clone, "saved_cycles")),
                          fs_rounded(fs_counted_gain(row->clone)), fs_entry_name(row->clone),
                          fs_entry_constants(row->clone)) +
                      first);
  return table;
}

void fs_note_measured_gain(struct fs_strings *notes, const json_t *report) {
  const json_t *measured = json_object_get(report, "measured");
  if (!json_is_object(measured))
    return;
  /* The page prints notes as they are, so no text of the report goes into one. */
  const char *unit = fs_json_text(measured, "unit");
  bool timed = !fs_ends_with(unit, "instructions");
  if (fs_equal(unit, "score"))
    unit = "cost, by the workload's score";
  else if (!fs_equal(unit, "weighted instructions"))
    unit = timed ? "time" : "instructions";
  const char *interval =
      timed && json_object_get(measured, "low")
          ? fs_sprintf(" (%.1f%% to %.1f%%)", 100 * fs_json_number(measured, "low"),
                       100 * fs_json_number(measured, "high"))
          : "";
  const char *estimate =
      json_array_size(json_object_get(report, "clones"))
          ? fs_sprintf(" The estimate for this link's clones is %s.",
                       fs_gain_text(report, fs_json_number(report, "saved_cycles")))
          : "";
  fs_append(notes,
            fs_sprintf("Measured: the whole build%s saves %.1f%%%s of the %s.%s",
                       json_is_true(json_object_get(measured, "pgo")) ? ", with clang's PGO," : "",
                       100 * fs_json_number(measured, "saved"), interval, unit, estimate));
}
