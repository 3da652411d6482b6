/* A link's report (docs/report.md), turned into the sentences and tables that people read. The
 * terminal and the HTML page both print these, so they cannot disagree. */
#ifndef FUNCSPEC_VIEWER_VIEW_H
#define FUNCSPEC_VIEWER_VIEW_H

#include "plugin/support/support.h"

#include <jansson.h>

/* Returns why this is no report that we can read, or null. The functions below need a good one. */
const char *fs_report_check(const json_t *report);

const char *fs_report_title(const json_t *report);
const char *fs_report_summary(const json_t *report);
/* Which functions no longer fit the profile, or "". */
const char *fs_report_drift(const json_t *report);
/* What a clone or refusal is of: `sort`, or `part of sort, guarded`. */
const char *fs_entry_name(const json_t *entry);
/* `FILE:LINE`, or "". */
const char *fs_entry_place(const json_t *entry);
/* `size = 4, compare = by_int`, or "". */
const char *fs_entry_constants(const json_t *entry);
const char *fs_entry_callers(const json_t *entry);

struct fs_column {
  const char *title; /* null for a first column of gains, which takes the table's `gain_title` */
  enum { FS_TEXT, FS_NUMBER, FS_NAMES } kind; /* a terminal may cut a list of names short */
};

struct fs_table {
  const char *title, *gain_title;
  const struct fs_column *columns;
  size_t width, height;
  struct fs_strings cells; /* row by row */
};

static inline const char *fs_column_title(const struct fs_table *table, size_t column) {
  return table->columns[column].title ? table->columns[column].title : table->gain_title;
}

struct fs_table fs_clone_table(const json_t *report);    /* by falling gain */
struct fs_table fs_rejected_table(const json_t *report); /* by falling gain */
struct fs_table fs_limit_table(const json_t *report);

/* Where the growth went. */
struct fs_share {
  const char *label;
  int64_t bytes;
};
enum { FS_SHARES = 4 };
void fs_report_shares(const json_t *report, struct fs_share shares[FS_SHARES]);

void fs_print_report(FILE *out, const json_t *report, bool all_rejected);
/* Returns whether the report mentions the function. */
bool fs_print_why(FILE *out, const json_t *report, const char *query);
void fs_print_html(FILE *out, const json_t *reports);

#endif
