/* ld.funcspec: puts the plugin in the link line and runs the real linker. A wrapper is needed
 * because clang always names LLVMgold first, and a linker offers bitcode to its first plugin only.
 * Inside `funcspec run` this program also answers to `ld`, `ld.gold`, `ld.lld` and so on. */
#include "lto/options.h"
#include "plugin/support/process.h"
#include "plugin/support/report_names.h"
#include "plugin/support/response.h"
#include "plugin/support/run_log.h"
#include "plugin/wrappers/link_line.h"
#include "plugin/wrappers/link_thin.h"
#include "plugin/wrappers/real_linker.h"
#include "plugin/wrappers/training.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the options ask of this program. */
struct choice {
  enum fs_linker linker;
  bool quiet;
};

/* Checks every option here, so that a mistake is reported alike under all four linkers. Adds the
 * words that depend on the build around this link. */
static struct choice settle_options(struct fs_link_line *line, const char *own_name) {
  if (line->unknown_pass)
    fs_die("unknown pass in '--lto-pass=%s'; the only one is funcspec", line->unknown_pass);
  for (size_t i = 0; i < line->lld_words.count; i++)
    fs_append_options(line->lld_words.items[i]);
  fs_add_training_options(&line->options);

  struct fs_options options;
  fs_options_init(&options);
  bool ok = fs_options_read_environment(&options, &fs_terminal);
  if (ok && fs_linker_kind(own_name))
    fs_options_set(&options, fs_sprintf("linker=%s", fs_linker_kind(own_name)), &fs_terminal);
  for (size_t i = 0; ok && i < line->options.count; i++)
    ok = fs_options_set(&options, line->options.items[i], &fs_terminal);

  const char *log = getenv(FS_RUN_LOG);
  if (ok && log && options.report && !line->probe) {
    const char *report = fs_report_claim(log, options.report, line->output);
    if (report != options.report)
      fs_append(&line->options, fs_sprintf("report=%s", report));
  }
  if (ok && !line->probe && !line->from_gcc)
    fs_log_output(&options, line->output);
  struct choice choice = {options.linker, options.budget.kind == FS_BUDGET_OFF};
  fs_options_free(&options);
  if (!ok)
    exit(EXIT_FAILURE);
  if (choice.linker == FS_LINKER_DEFAULT)
    choice.linker = fs_default_linker(line);
  return choice;
}

/* A probe needs the plugin to read its bitcode, but no clones, report or warnings. */
static void quieten(struct fs_link_line *line) {
  fs_log_append(getenv(FS_RUN_LOG), json_pack("{ss}", "event", "probe"));
  unsetenv(FS_RUN_LOG);
  unsetenv("FUNCSPEC_OPTIONS");
  line->options = (struct fs_strings){0};
  fs_append(&line->options, "budget=off");
}

static void load_in_lld(struct fs_strings *command, const char *plugin,
                        const struct fs_strings *options) {
  /* clang passes --fat-lto-objects only when it knows that the linker is lld. */
  fs_append_all(command, FS_LIST(fs_sprintf("--load-pass-plugin=%s", plugin), "--fat-lto-objects"));
  if (!options->count)
    return;
  struct fs_text words;
  fs_text_open(&words);
  for (size_t i = 0; i < options->count; i++) {
    fputs(i ? " " : "", words.out);
    fs_options_write_word(words.out, options->items[i]);
  }
  /* lld parses -mllvm before it loads pass plugins, so -load has to bring our option in early. */
  fs_append_all(command, FS_LIST("-mllvm", fs_sprintf("-load=%s", plugin), "-mllvm",
                                 fs_sprintf("-funcspec-lto=%s", fs_text_close(&words))));
}

static void load_by_gold_api(struct fs_strings *command, const char *plugin,
                             const struct fs_strings *options) {
  fs_append_all(command, FS_LIST("-plugin", plugin));
  for (size_t i = 0; i < options->count; i++)
    fs_append(command, fs_sprintf("-plugin-opt=%s", options->items[i]));
}

static void warn_skipped(const char *log, const char *output, const char *reason,
                         const char *detail, bool quiet) {
  if (!quiet)
    fs_warn("%s: %s", output, detail);
  fs_log_skip(log, output, reason, detail);
}

/* lld and mold load a plugin only if there is bitcode, so we stay to see whether it logs anything.
 */
static int run_and_watch(const char *const *command, const char *output, bool quiet) {
  const char *outer = getenv(FS_RUN_LOG);
  const char *log = outer ? fs_sprintf("%s", outer) : NULL, *own_log = fs_scratch_file();
  setenv(FS_RUN_LOG, own_log, 1);
  fs_defer_interrupts();
  int status = fs_spawn(command, NULL);
  json_t *events = fs_log_read(own_log), *event;
  size_t i;
  /* The full-LTO and the ThinLTO input each make an event. */
  json_array_foreach (events, i, event)
    if (i + 1 == json_array_size(events) || fs_json_count(event, "clones") ||
        !fs_equal(fs_json_text(event, "event"), "link"))
      fs_log_append(log, json_incref(event));
  if (status == 0 && !json_array_size(events))
    warn_skipped(log, output, "no-bitcode",
                 "no input is LLVM bitcode, so nothing was specialized; compile with -flto", quiet);
  json_decref(events);
  return status;
}

/* See fat/preload.cpp. It is named by a descriptor, since LD_PRELOAD is split at spaces. */
static void preload_fat_reader(void) {
  const char *library = fs_installed("lib/funcspec-fat.so"), *others = getenv("LD_PRELOAD");
  int file = open(library, O_RDONLY);
  if (file < 0)
    fs_die("cannot read '%s': %s; install funcspec-lto again", library, strerror(errno));
  setenv("LD_PRELOAD", fs_sprintf("%s:/proc/self/fd/%d", others ? others : "", file), 1);
}

static void load_plugin(struct fs_strings *command, enum fs_linker linker,
                        struct fs_link_line *line) {
  const char *plugin = fs_installed(FS_PLUGIN);
  if (access(plugin, R_OK))
    fs_die("cannot read the plugin '%s': %s; install funcspec-lto again", plugin, strerror(errno));
  setenv("FUNCSPEC_OUTPUT", line->output, 1);
  if (linker == FS_LINKER_LLD && !line->probe)
    fs_link_thin(line);
  /* With -r, mold would leave the bitcode out of its output. */
  if (linker == FS_LINKER_LLD || (linker == FS_LINKER_MOLD && !line->relocatable))
    preload_fat_reader();
  (linker == FS_LINKER_LLD ? load_in_lld : load_by_gold_api)(command, plugin, &line->options);
}

int main(int argc, char **argv) {
  struct fs_strings arguments = {0}, command = {0};
  bool packed = argc > 1 && fs_response_expand((const char *const *)argv + 1, &arguments);
  struct fs_link_line line = fs_link_line_parse(&arguments);
  const char *own_name = fs_base_name(argv[0]), *gcc_linker = fs_linker_of_gcc(own_name);
  line.from_gcc |= gcc_linker != NULL;
  struct choice choice = settle_options(&line, own_name);
  fs_append(&command, gcc_linker ? gcc_linker : fs_find_linker(choice.linker, &line));
  if (line.probe)
    quieten(&line);

  if (!line.from_gcc)
    load_plugin(&command, choice.linker, &line);
  else if (!line.probe)
    warn_skipped(getenv(FS_RUN_LOG), line.output, "gcc",
                 "linked by GCC, so nothing was specialized; build with CC=funcspec-cc",
                 choice.quiet);
  fs_append_all(&command, line.rest.items);

  const char *const *final = packed ? fs_response_pack(command.items) : command.items;
  bool loads_lazily = choice.linker == FS_LINKER_LLD || choice.linker == FS_LINKER_MOLD;
  if (loads_lazily && !line.from_gcc && !line.probe)
    return run_and_watch(final, line.output, choice.quiet);
  fs_exec(final);
}
