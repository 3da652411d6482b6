/* `funcspec run`: runs a build that knows nothing of us with the wrappers in the place of its
 * compilers, and ends by saying what its links gained. */
#include "lto/profile/data/profile.h"
#include "plugin/command/commands.h"
#include "plugin/train/tree.h"

#include <inttypes.h>
#include <string.h>

static const char *why_no_link(const struct fs_log_totals *totals, int status) {
  if (totals->first_skip)
    return totals->first_skip;
  if (status)
    return fs_sprintf("the command failed with status %d", status);
  return "the command ran no linker of ours; if the build was up to date, clean it, and if it "
         "names its compiler by a full path, configure it again under `funcspec run`";
}

static void print_summary(const struct fs_log_totals *totals, const char *reports, bool trained,
                          int status) {
  if (!totals->links) {
    fprintf(stderr, "funcspec: no link was specialized: %s\n", why_no_link(totals, status));
    return;
  }
  fprintf(stderr, "funcspec: %" PRId64 " link%s went through the plugin: ", totals->links,
          fs_plural(totals->links));
  if (totals->instrumented)
    fprintf(stderr, "%s instrumented, to be run on typical input and then linked again%s",
            fs_grouped(totals->instrumented), totals->clones ? "; " : "");
  if (totals->clones || !totals->instrumented)
    fprintf(stderr, "%s clone%s", fs_grouped(totals->clones), fs_plural(totals->clones));
  if (totals->clones)
    fprintf(stderr, ", %s%s bytes of %s allowed, an estimated %s cycles saved",
            totals->growth_bytes < 0 ? "" : "+", fs_grouped(totals->growth_bytes),
            fs_grouped(totals->budget_bytes), fs_rounded(totals->saved_cycles));
  if (totals->skipped)
    fprintf(stderr, "; %" PRId64 " skipped (%s)", totals->skipped, totals->first_skip);
  if (status)
    fprintf(stderr, "; the command failed with status %d", status);
  if (reports)
    fprintf(stderr, "; see %s", reports);
  else if (!totals->clones && !totals->instrumented && !trained)
    fputs("; link with report=FILE to see why", stderr);
  fputc('\n', stderr);
}

/* A build tool sees no reason to link a file again just because our options have changed. */
static void warn_of_instrumented_files(void) {
  json_t *found = fs_new_map();
  fs_find_marked(".", (struct fs_search){.mark = FS_INSTRUMENTED_MARK "/"}, found);
  fs_each_key (path, found)
    fs_warn("'%s' is still instrumented, and writes to '/%s'; remove it and build again", path,
            fs_json_text(found, path));
}

/* The links have warned of any object or function that the training does not fit. */
static void confirm_training(const struct fs_options *options) {
  bool pgo = *fs_file_stamp(fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, options->use));
  bool clones = options->budget.kind != FS_BUDGET_OFF;
  fprintf(stderr, "funcspec: applied the training in %s: %s%s%s\n", options->use,
          pgo ? "clang's PGO, " : "", fs_cpus_to_defer_for(options) ? "deferred loops, " : "",
          !clones                ? "no clones"
          : options->profile_use ? "clones chosen by its profile"
                                 : "clones chosen with no profile");
}

static bool looks_like_option(const char *word) {
  return !fs_equal(word, "--") && (*word == '-' || strchr(word, '=') || fs_options_knows(word));
}

static int run(int argc, char **argv) {
  struct fs_strings words = {0};
  while (--argc && looks_like_option(argv[1]))
    fs_append(&words, *++argv);
  char **command = argv + 1 + fs_equal(argv[1], "--");
  if (!*command)
    fs_usage_error("no command to run");
  const struct fs_options *options = fs_export_options(words.items);

  fs_defer_interrupts();
  const char *log = fs_enter_build_environment();
  int status = fs_spawn((const char *const *)command, NULL);

  json_t *events = fs_keep(fs_log_read(log));
  struct fs_log_totals totals = fs_log_total(events);
  const char *renamed = fs_report_settle(events);
  if ((options->profile_use || options->use) && !totals.instrumented && !status)
    warn_of_instrumented_files();
  if (options->use && totals.links && !status)
    confirm_training(options);
  bool configures = totals.probes || fs_equal(fs_base_name(*command), "configure");
  if (configures && !status && !totals.links && !totals.skipped)
    fputs("funcspec: the command ran only feature tests, as configuring does; now build under "
          "`funcspec run`\n",
          stderr);
  else
    print_summary(&totals, renamed ? renamed : options->report, options->use, status);
  return status;
}

const struct fs_command fs_run_command = {
    "run", "[OPTION...] -- COMMAND...", "Run a build with the plugin in every link",
    "COMMAND runs with the wrappers first on PATH as cc, c++, gcc, g++, clang, ld, ar and so on,\n"
    "and with CC, CXX and FC set. Its status is returned. `funcspec --help` lists the options.\n"
    "\n"
    "  funcspec run -- make\n"
    "  funcspec run budget=8K report=report.json -- make -j4\n",
    run};
