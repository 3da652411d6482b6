/* A report on the terminal: its tables, or the story of one function. */
#include "plugin/viewer/view.h"

#include <ctype.h>
#include <string.h>

enum { REJECTED_SHOWN = 5 };

#define print_line(out, ...) fprintf(out, "%s\n", fs_printable(fs_sprintf(__VA_ARGS__)))

static void print_shares(FILE *out, const json_t *report) {
  struct fs_share shares[FS_SHARES];
  fs_report_shares(report, shares);
  bool any = false;
  for (size_t i = 0; i < FS_SHARES; i++) {
    if (!shares[i].bytes)
      continue;
    fprintf(out, "%s%s %s", any ? ", " : "Bytes: ", shares[i].label, fs_grouped(shares[i].bytes));
    any = true;
  }
  fputs(any ? "\n" : "", out);
}

void fs_print_report(FILE *out, const json_t *report, bool all_rejected) {
  fprintf(out, "%s: %s\n", fs_printable(fs_report_title(report)), fs_report_summary(report));
  print_shares(out, report);
  fs_each_string (note, fs_report_notes(report))
    print_line(out, "%s", note);
  struct fs_grid grids[FS_GRIDS], *rejected = &grids[FS_REJECTED];
  fs_report_grids(report, grids);
  size_t hidden = all_rejected ? 0 : rejected->height - fs_min(rejected->height, REJECTED_SHOWN);
  rejected->height -= hidden;
  for (const struct fs_grid *grid = grids; grid < grids + FS_GRIDS; grid++) {
    fs_print_grid(out, grid);
    if (grid == rejected && hidden)
      fprintf(out, "  and %zu more: --all lists them, and --why FUNCTION explains one\n", hidden);
  }
}

static void print_verdict(FILE *out, const json_t *report, const json_t *entry,
                          const char *verdict) {
  const char *place = fs_entry_place(entry), *constants = fs_entry_constants(entry);
  print_line(out, "%s%s %s%s%s", fs_entry_name(entry), *place ? fs_sprintf(" (%s)", place) : "",
             verdict, *constants ? " for " : "", constants);
  if (!json_object_get(entry, "saved_cycles") || !json_object_get(entry, "bytes"))
    return;
  double cycles = fs_json_number(entry, "saved_cycles");
  const char *gain = cycles > 0 ? fs_gain_phrase(report, entry) : "no time saved in its own code";
  fprintf(out, "  %c%s for %s bytes.\n", toupper((unsigned char)*gain), gain + 1,
          fs_grouped(fs_json_count(entry, "bytes")));
}

static void explain_clone(FILE *out, const json_t *report, const json_t *clone) {
  print_verdict(out, report, clone, "was cloned");
  const char *callers = fs_entry_symbols(clone, "callers");
  if (fs_is_shortcut(clone))
    print_line(out, "  The clone is a shortcut, inlined into %s.", callers);
  else
    print_line(out, "  The clone is %s%s%s.", fs_json_text(clone, "symbol"),
               *callers ? ", called by " : "", callers);
  fs_each_entry (constant, clone, "constants") {
    const json_t *source = json_object_get(constant, "source");
    const char *owner = fs_json_text(source, "function"), *place = fs_entry_place(source);
    if (!*owner)
      owner = fs_json_text(source, "global");
    if (*owner || *place)
      print_line(out, "  %s comes from %s%s%s.", fs_json_text(constant, "name"), fs_demangle(owner),
                 *owner && *place ? " at " : "", place);
  }
}

static void explain_refusal(FILE *out, const json_t *report, const json_t *entry) {
  print_verdict(out, report, entry, "was not cloned");
  print_line(out, "  Reason (%s): %s", fs_json_text(entry, "reason"),
             fs_json_text(entry, "detail"));
  const char *remedy = fs_json_text(entry, "remedy");
  if (*remedy)
    print_line(out, "  To change that, link with %s", remedy);
  if (*fs_json_text(entry, "advice"))
    print_line(out, "  %s", fs_json_text(entry, "advice"));
}

static void explain_miss(FILE *out, const json_t *report, const json_t *entry) {
  const char *place = fs_entry_place(json_object_get(entry, "source"));
  print_verdict(out, report, entry, "lacks a constant");
  print_line(out, "  It would gain most from %s, which %s%s.", fs_json_text(entry, "value"),
             fs_json_text(entry, "detail"), *place ? fs_sprintf(" (%s)", place) : "");
  print_line(out, "  %s", fs_json_text(entry, "advice"));
}

/* A function is named by a user's query, or exactly by its symbol. */
typedef bool name_test(const char *wanted, const char *symbol);

#define each_match(entry, list)                                                                    \
  fs_each_entry (entry, report, list)                                                              \
    if (matches(wanted, fs_json_text(entry, "function")))

/* `out` is in memory, so its position shows whether anything was said. */
static void explain_function(FILE *out, const json_t *report, name_test *matches,
                             const char *wanted) {
  long before = ftell(out);
  each_match (clone, "clones")
    explain_clone(out, report, clone);
  fs_each_entry (clone, report, "clones") {
    const char *host = json_string_value(json_array_get(json_object_get(clone, "callers"), 0));
    if (fs_is_shortcut(clone) && host && matches(wanted, host) &&
        !matches(wanted, fs_json_text(clone, "function")))
      explain_clone(out, report, clone);
  }
  each_match (host, "hosts")
    print_line(out, "%s gained a run-time test that picks a clone: %s bytes.", fs_entry_name(host),
               fs_grouped(fs_json_count(host, "bytes")));
  each_match (entry, "removed")
    print_line(out, "%s itself was removed, since only its clones are called: %s bytes.",
               fs_entry_name(entry), fs_grouped(fs_json_count(entry, "bytes")));
  each_match (entry, "rejected")
    explain_refusal(out, report, entry);
  each_match (entry, "missed")
    explain_miss(out, report, entry);
  fs_each_entry (name, report, "plain")
    if (ftell(out) == before && json_is_string(name) && matches(wanted, json_string_value(name)))
      print_line(out, "%s was not cloned: no constant would make it much cheaper.",
                 fs_demangle(json_string_value(name)));
}

/* The link saw an inlined function's code only as a part of its hosts. */
static void explain_inlined(FILE *out, const json_t *report, const json_t *entry,
                            const char *query) {
  fs_each_entry (host, entry, "into") {
    const char *symbol = json_is_string(host) ? json_string_value(host) : "";
    print_line(out, "%s was inlined into %s.", fs_entry_name(entry), fs_demangle(symbol));
    if (!fs_name_matches(query, symbol))
      explain_function(out, report, fs_equal, symbol);
  }
}

bool fs_print_why(FILE *out, const json_t *report, const char *query) {
  struct fs_text text;
  fs_text_open(&text);
  fs_each_entry (entry, report, "changed")
    if (json_is_string(entry) && fs_name_matches(query, json_string_value(entry)))
      print_line(text.out, "%s has changed since the profile was made, which was ignored for it.",
                 fs_demangle(json_string_value(entry)));
  explain_function(text.out, report, fs_name_matches, query);
  fs_each_entry (entry, report, "inlined")
    if (fs_name_matches(query, fs_json_text(entry, "function")))
      explain_inlined(text.out, report, entry, query);
  if (!*fs_text_close(&text))
    return false;
  fprintf(out, "In %s:\n%s", fs_printable(fs_report_title(report)), text.data);
  return true;
}
