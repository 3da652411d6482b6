/* `funcspec report`: reads reports, and hands them to the terminal's or the page's printer. */
#include "plugin/command/commands.h"
#include "plugin/viewer/view.h"

#include <errno.h>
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

static json_t *load_directory(const char *directory) {
  json_t *reports = fs_keep(json_array());
  fs_each_string (path, fs_list_directory(directory))
    if (fs_matches(fs_base_name(path), "[!.]*.json"))
      load_file(reports, path);
  return reports;
}

/* The link that saves most comes first, and of those that save nothing the largest. */
static json_t *load(char **paths) {
  json_t *reports = fs_keep(json_array());
  for (; *paths; paths++) {
    size_t before = json_array_size(reports);
    if (fs_is_directory(*paths))
      json_array_extend(reports, load_directory(*paths));
    else
      load_file(reports, *paths);
    if (json_array_size(reports) == before)
      fs_die("'%s' holds no .json report", *paths);
  }
  return fs_sorted_by(fs_sorted_by(reports, "code_bytes"), "saved_cycles");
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
  fs_each_string (candidate, fs_list_directory(folder)) {
    json_t *own = load_directory(candidate);
    json_array_extend(reports, own);
    struct fs_text text;
    fs_text_open(&text);
    fs_each_item (report, own)
      found |= fs_print_why(text.out, report, function);
    if (*fs_text_close(&text))
      printf("Training did not keep the candidate %s. %s", fs_printable(fs_base_name(candidate)),
             text.data);
  }
  return found;
}

static void explain(json_t *reports, char **paths, const char *function) {
  bool found = false, complete = true, analysed = false;
  fs_each_item (report, reports)
    found |= fs_print_why(stdout, report, function);
  for (; *paths; paths++)
    if (*fs_file_stamp(fs_sprintf("%s/../summary.txt", *paths)))
      found |= explain_losers(reports, *paths, function);
  if (found)
    return;
  fs_each_item (report, reports) {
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
  fs_each_item (report, reports) {
    if (!every && !has_clones(report))
      continue;
    fputs(gap, stdout);
    fs_print_report(stdout, report, all);
    gap = "\n";
  }
  bool first = true;
  fs_each_item (report, reports) {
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

  json_t *reports = load(argv + optind);
  if (counts && !fs_add_counts(reports, FS_LIST(counts)))
    fs_warn("by '%s', none of these clones ran; was it written by this link, with count-clones=?",
            counts);
  if (page)
    write_page(reports, page);
  if (function)
    explain(reports, argv + optind, function);
  if (!page && !function)
    print_reports(reports, all);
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
