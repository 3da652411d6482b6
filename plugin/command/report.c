/* `funcspec report`: reads reports, and hands them to the terminal's or the page's printer. */
#include "plugin/command/commands.h"
#include "plugin/support/files.h"
#include "plugin/support/owned.h"
#include "plugin/support/run_log.h"
#include "plugin/viewer/counts.h"
#include "plugin/viewer/names.h"
#include "plugin/viewer/order.h"
#include "plugin/viewer/view.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void load_file(json_t *reports, const char *path) {
  const char *text = fs_read_file(path);
  if (!text)
    fs_die("cannot read '%s': %s", path, strerror(errno));
  json_error_t error;
  json_t *report = json_loads(fs_without_bom(text), 0, &error);
  json_array_append_new(reports, report);
  const char *problem =
      report ? fs_report_check(report) : fs_sprintf("line %d: %s", error.line, error.text);
  if (problem)
    fs_die("'%s' is not a report as the option report=FILE writes it: %s", path,
           fs_printable(problem));
}

static void load_directory(json_t *reports, const char *path) {
  struct fs_strings entries = fs_list_directory(path);
  for (size_t i = 0; i < entries.count; i++)
    if (*fs_base_name(entries.items[i]) != '.' && fs_ends_with(entries.items[i], ".json"))
      load_file(reports, entries.items[i]);
}

static void load(json_t *reports, const char *path) {
  size_t before = json_array_size(reports);
  (fs_is_directory(path) ? load_directory : load_file)(reports, path);
  if (json_array_size(reports) == before)
    fs_die("'%s' holds no .json report", path);
}

static void write_page(const json_t *reports, const char *path) {
  struct fs_text page;
  fs_text_open(&page);
  fs_print_html(page.out, reports);
  fs_write_result(path, fs_text_close(&page), "<title>funcspec: ");
}

/* Beside the reports of the build that it kept, training has a folder for each that lost. Prints
 * what those say, and adds them to `reports`. Returns whether any knows the function. */
static bool explain_losers(json_t *reports, const char *folder, const char *function) {
  bool found = false;
  struct fs_strings entries = fs_list_directory(folder);
  for (size_t at = 0; at < entries.count; at++) {
    size_t first = json_array_size(reports);
    load_directory(reports, entries.items[at]);
    struct fs_text text;
    fs_text_open(&text);
    for (size_t i = first; i < json_array_size(reports); i++)
      found |= fs_print_why(text.out, json_array_get(reports, i), function);
    if (*fs_text_close(&text))
      printf("Training did not keep the candidate %s. %s",
             fs_printable(fs_base_name(entries.items[at])), text.data);
  }
  return found;
}

static void explain(json_t *reports, char **paths, const char *function) {
  bool found = false, complete = true, analysed = false;
  size_t i;
  const json_t *report;
  json_array_foreach (reports, i, report)
    found |= fs_print_why(stdout, report, function);
  for (; *paths; paths++)
    if (*fs_file_stamp(fs_sprintf("%s/../summary.txt", *paths)))
      found |= explain_losers(reports, *paths, function);
  if (found)
    return;
  json_array_foreach (reports, i, report) {
    if (!json_object_get(report, "plain") && !fs_json_count(report, "budget_bytes"))
      continue;
    analysed = true;
    complete &= json_object_get(report, "plain") != NULL;
  }
  if (!analysed) {
    printf("Cloning was off in this link, so it did not look at '%s'.\n", fs_printable(function));
    return;
  }
  printf("No function '%s' reached the specializer. It was inlined into its callers (compile with\n"
         "-g to learn which), or is unused, or is not in the link's bitcode (see `funcspec "
         "inspect`).\n"
         "In a split link, a larger slice= may bring it in.\n",
         fs_printable(function));
  if (!complete)
    puts("This report does not list the functions that no constant would help, so it may be one.");
}

static bool has_clones(const json_t *report) {
  return json_array_size(json_object_get(report, "clones")) > 0;
}

/* Most links of a build are of small tools and tests, which would bury the one that matters. */
static void print_reports(const json_t *reports, bool all) {
  bool every = all || json_array_size(reports) == 1;
  const char *gap = "";
  size_t i;
  const json_t *report;
  json_array_foreach (reports, i, report) {
    if (!every && !has_clones(report))
      continue;
    fputs(gap, stdout);
    fs_print_report(stdout, report, all);
    gap = "\n";
  }
  bool first = true;
  json_array_foreach (reports, i, report) {
    if (every || has_clones(report))
      continue;
    if (first && json_object_get(report, "measured"))
      printf("%sLinks in which training kept no clones (--all shows the measured gain)\n", gap);
    else if (first)
      printf("%sLinks with no clones (--all shows why, and `funcspec train` may find some)\n", gap);
    first = false;
    printf("  %s\n", fs_printable(fs_report_title(report)));
  }
}

static int show(int argc, char **argv) {
  static const struct option flags[] = {{"why", required_argument, NULL, 'w'},
                                        {"html", required_argument, NULL, 'H'},
                                        {"counts", required_argument, NULL, 'c'},
                                        {"all", no_argument, NULL, 'a'},
                                        {0}};
  const char *function = NULL, *page = NULL, *counts = NULL;
  bool all = false;
  for (int flag; (flag = fs_next_flag(argc, argv, ":", flags)) != -1;) {
    if (flag == 'w')
      function = optarg;
    else if (flag == 'H')
      page = optarg;
    else if (flag == 'c')
      counts = optarg;
    else
      all = true;
  }
  if (optind == argc)
    fs_usage_error("no report to read; a link writes one with the option report=FILE");

  json_t *reports = json_array();
  for (int i = optind; i < argc; i++)
    load(reports, argv[i]);
  fs_order_reports(reports);
  if (counts)
    fs_apply_counts(reports, counts);
  if (page)
    write_page(reports, page);
  if (function)
    explain(reports, argv + optind, function);
  if (!page && !function)
    print_reports(reports, all);
  json_decref(reports);
  return EXIT_SUCCESS;
}

const struct fs_command fs_report_command = {
    "report", "[--all] [--why FUNCTION] [--counts FILE] [--html OUT] FILE|DIRECTORY...",
    "Show what a link cloned, and why",
    "  --all           List everything that was not cloned, not just the best of it\n"
    "  --why FUNCTION  Say why it was or was not cloned, and what would change that\n"
    "  --counts FILE   Add how often each clone ran, from a link with count-clones=FILE\n"
    "  --html OUT      Write one self-contained page\n",
    show};
