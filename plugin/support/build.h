/* What `funcspec run` and `train` share with the wrappers that their build starts: variables of the
 * environment, the options of its links, and a log. */
#ifndef FUNCSPEC_SUPPORT_BUILD_H
#define FUNCSPEC_SUPPORT_BUILD_H

#include "lto/options.h"
#include "plugin/link/run_log.h"
#include "plugin/support/process.h"

/* The directory in which the build was started. */
#define FS_BUILD_ROOT "FUNCSPEC_BUILD_ROOT"
/* Set by `funcspec train` and `tune`: the options that overrule the build's own, one a line. */
#define FS_TRAINING "FUNCSPEC_TRAINING"
/* The directory for clang's counts, in the one build that clang is to instrument. */
#define FS_CLANG_COUNTS "FUNCSPEC_CLANG_COUNTS"

/* Puts the wrappers in the place of this process's compilers and linkers. Returns a new log. */
const char *fs_enter_build_environment(void);

/* ---- Options: a bad one ends the program ---- */

struct fs_options *fs_default_options(void);
struct fs_options *fs_environment_options(void);
/* Applies each `key=value` word to `options`, and returns `options`. */
struct fs_options *fs_with_words(struct fs_options *options, const char *const *words);
/* One option, quoted as a word of FUNCSPEC_OPTIONS. */
const char *fs_option_word(const char *option);
/* Adds words to FUNCSPEC_OPTIONS, where they override what it had. */
void fs_append_options(const char *words);

/* ---- Reading the log of link/run_log.h ---- */

/* An array of the events; a line that is not one is left out. */
json_t *fs_log_parse(const char *text);
json_t *fs_log_read(const char *log);

struct fs_log_totals {
  int64_t links, probes, skipped, instrumented;
  int64_t clones, growth_bytes, budget_bytes;
  double saved_cycles;
  const char *first_skip; /* `OUTPUT: WHY`, or null */
};
struct fs_log_totals fs_log_total(const json_t *events);

/* ---- Names of reports ---- */

/* One `report=FILE` for a build of many links. The first link writes FILE, so a build of one link
 * behaves as asked. Each later link writes a name of its own beside it, and when the build ends the
 * first one's report is renamed to match, so the result does not depend on who came first. */

/* The path that the link of `output` should write instead of `report`. */
const char *fs_report_claim(const char *report, const char *output);

/* Renames as above. Returns a pattern for the renamed reports, or null if there were none. */
const char *fs_report_settle(const json_t *events);

#endif
