/* A link's report (docs/report.md), turned into the sentences and tables that people read. The
 * terminal and the HTML page both print these, so they cannot disagree. */
#ifndef FUNCSPEC_VIEWER_VIEW_H
#define FUNCSPEC_VIEWER_VIEW_H

#include "plugin/support/support.h"

/* Returns why this is no report that we can read, or null. The functions below need a good one. */
const char *fs_report_check(const json_t *report);

const char *fs_report_title(const json_t *report);
const char *fs_report_summary(const json_t *report);
/* Sentences on how far the gains can be trusted, and what to do if they are small. */
const char *const *fs_report_notes(const json_t *report);
/* What a clone or refusal is of: `sort`, or `part of sort, guarded`. */
const char *fs_entry_name(const json_t *entry);
/* Whether a clone is a shortcut for a library call, which has no symbol, count or switch. */
bool fs_is_shortcut(const json_t *clone);
/* `FILE:LINE`, or "". */
const char *fs_entry_place(const json_t *entry);
/* `size = 4, compare = by_int`, or "". */
const char *fs_entry_constants(const json_t *entry);
/* The names in a list of symbols, such as `callers`. */
const char *fs_entry_symbols(const json_t *entry, const char *list);

/* The engine's cycles mean nothing alone, so a gain is shown as a share of the run, and called a
 * guess unless a profile measured the run. A report that lacks the run's length is shown in cycles.
 */
struct fs_wording {
  const char *title, *unit;   /* `Guessed gain`, `percent of the run` */
  const char *before, *after; /* what stands around the number in a phrase */
};
const struct fs_wording *fs_wording_of(const json_t *report);
/* The `saved_cycles` of an entry, or of the report itself, in that unit. */
double fs_gain_number(const json_t *report, const json_t *entry);
/* `3.1%` or `5.4M`. */
const char *fs_gain_text(const json_t *report, const json_t *entry);
/* `a guessed 3.1% of the run saved`. */
const char *fs_gain_phrase(const json_t *report, const json_t *entry);

/* A report's tables. FS_USE, of how often the clones ran, is empty unless they were counted. */
enum { FS_CLONES, FS_USE, FS_REJECTED, FS_LIMITS, FS_GRIDS };
void fs_report_grids(const json_t *report, struct fs_grid grids[FS_GRIDS]);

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

/* Takes an array of reports, and a list of the files that a program linked with count-clones=
 * wrote. Gives each clone `counted_entries` and, behind a guard, `guard_visits`. Returns whether
 * any clone ran or was tested for. Dies if a file cannot be read. */
bool fs_add_counts(const json_t *reports, const char *const *paths);

/* ---- Symbols as their authors wrote them ---- */

/* Demangles C++, Rust and flang's Fortran; any other name comes back as it is. */
const char *fs_demangle(const char *symbol);

/* Whether a user who typed `query` means this symbol: by its mangled or demangled name, with or
 * without its scope, parameters and template arguments, by the name of a clone, or by a glob. */
bool fs_name_matches(const char *query, const char *symbol);

#endif
