/* `funcspec run`: runs a build that knows nothing of us with the wrappers in the place of its
 * compilers, and ends by saying what its links gained. */
#include "lto/options.h"
#include "plugin/driver/commands/commands.h"
#include "plugin/driver/support/environment.h"
#include "plugin/driver/support/process.h"
#include "plugin/driver/support/report_names.h"
#include "plugin/driver/support/run_log.h"
#include "plugin/driver/support/support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void export_option(const char *word) {
  struct fs_text text;
  fs_text_open(&text);
  fs_options_write_word(text.out, word);
  fs_append_options(fs_text_close(&text));
}

/* Builds change directory, but the user meant the one where they typed the command. */
static void anchor(const char *key, const char *path) {
  if (path && *path != '/')
    export_option(fs_sprintf("%s=%s", key, fs_absolute(path)));
}

/* A bad option is refused now, and not by the first link, minutes into the build. Returns the
 * report= path, or null. */
static const char *export_options(char **words, int count) {
  struct fs_options options;
  fs_options_init(&options);
  bool ok = fs_options_read_environment(&options, &fs_terminal);
  for (int i = 0; ok && i < count; i++) {
    const char *word = fs_after(words[i], "--") ? words[i] + 2 : words[i];
    ok = fs_options_set(&options, word, &fs_terminal);
    export_option(word);
  }
  anchor("report", options.report);
  anchor("profile-generate", options.profile_generate);
  anchor("profile-use", options.profile_use);
  const char *report = options.report ? fs_sprintf("%s", options.report) : NULL;
  fs_options_free(&options);
  if (!ok)
    exit(EXIT_FAILURE);
  return report;
}

static const char *why_no_link(const struct fs_log_totals *totals, int status) {
  if (totals->first_skip)
    return totals->first_skip;
  if (status)
    return fs_sprintf("the command failed with status %d", status);
  if (totals->probes)
    return "the command linked only its feature tests, as configuring does; now build under "
           "`funcspec run`";
  return "the command ran no linker of ours; if the build was up to date, clean it, and if it "
         "names its compiler by a full path, configure it again under `funcspec run`";
}

static void print_summary(const struct fs_log_totals *totals, const char *reports, int status) {
  if (!totals->links) {
    fprintf(stderr, "funcspec: no link was specialized: %s\n", why_no_link(totals, status));
    return;
  }
  fprintf(stderr, "funcspec: %" PRId64 " link%s went through the plugin: %s clone%s", totals->links,
          fs_plural(totals->links), fs_grouped(totals->clones), fs_plural(totals->clones));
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
  else if (!totals->clones)
    fputs("; link with report=FILE to see why", stderr);
  fputc('\n', stderr);
}

static bool looks_like_option(const char *word) {
  return !fs_equal(word, "--") && (*word == '-' || strchr(word, '=') || fs_options_knows(word));
}

static int run(int argc, char **argv) {
  int options_end = 1;
  while (options_end < argc && looks_like_option(argv[options_end]))
    options_end++;
  char **command = argv + options_end + fs_equal(argv[options_end], "--");
  if (!*command)
    fs_usage_error("no command to run");
  const char *report = export_options(argv + 1, options_end - 1);

  fs_defer_interrupts();
  const char *log = fs_sprintf("%s/log", fs_scratch_directory(NULL));
  fs_enter_build_environment(log);
  int status = fs_spawn((const char *const *)command, NULL);

  json_t *events = fs_log_read(log);
  struct fs_log_totals totals = fs_log_total(events);
  const char *renamed = fs_report_settle(events);
  print_summary(&totals, renamed ? renamed : report, status);
  json_decref(events);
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
