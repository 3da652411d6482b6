/* ld.funcspec: puts the plugin in the link line and runs the real linker. A wrapper is needed
 * because clang always names LLVMgold first, and a linker offers bitcode to its first plugin only.
 * Inside `funcspec run` this program also answers to `ld`, `ld.gold`, `ld.lld` and so on. */
#include "plugin/wrappers/wrappers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Checks every option here, so that a mistake is reported alike under all four linkers. Adds the
 * words that depend on the build around this link. */
static const struct fs_options *settle_options(struct fs_link_line *line, const char *own_name) {
  if (line->unknown_pass)
    fs_die("unknown pass in '--lto-pass=%s'; the only one is funcspec", line->unknown_pass);
  fs_each_string (words, line->lld_words.items)
    fs_append_options(words);
  fs_each_string (option, fs_split(getenv(FS_TRAINING), "\n"))
    if (*option)
      fs_append(&line->options, option);

  struct fs_options *options = fs_environment_options();
  if (fs_linker_kind(own_name))
    fs_with_words(options, FS_LIST(fs_sprintf("linker=%s", fs_linker_kind(own_name))));
  fs_with_words(options, line->options.items);
  if (options->linker == FS_LINKER_DEFAULT)
    options->linker = fs_default_linker(line);
  const char *report = options->report;
  if (report && !line->probe && (report = fs_report_claim(report, line->output)) != options->report)
    fs_append(&line->options, fs_sprintf("report=%s", report));
  return options;
}

/* So that `funcspec train` can have the file linked again. */
static void log_output(const char *path, const struct fs_options *options) {
  bool instrumented = options->profile_generate || options->count_clones || options->switch_clones;
  fs_log(json_pack("{ss ss sb}", "event", "output", "path", fs_escape_path(fs_absolute(path)),
                   "instrumented", instrumented),
         &fs_terminal);
}

/* A probe needs the plugin to read its bitcode, but no clones, report or warnings. */
static void quieten(struct fs_link_line *line) {
  fs_log(json_pack("{ss}", "event", "probe"), &fs_terminal);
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
  const char *words = fs_join(options->items, fs_option_word, " ");
  /* lld parses -mllvm before it loads pass plugins, so -load has to bring our option in early. */
  fs_append_all(command, FS_LIST("-mllvm", fs_sprintf("-load=%s", plugin), "-mllvm",
                                 fs_sprintf("-funcspec-lto=%s", words)));
}

static void load_by_gold_api(struct fs_strings *command, const char *plugin,
                             const struct fs_strings *options) {
  fs_append_all(command, FS_LIST("-plugin", plugin));
  for (size_t i = 0; i < options->count; i++)
    fs_append(command, fs_sprintf("-plugin-opt=%s", options->items[i]));
}

static void warn_skipped(const char *output, const char *reason, const char *detail,
                         const struct fs_options *options) {
  if (options->budget.kind != FS_BUDGET_OFF)
    fs_warn("%s: %s", output, detail);
  fs_log_skipped(output, reason, detail, &fs_terminal);
}

/* lld and mold load a plugin only if there is bitcode, so we stay to see whether it logs anything.
 */
static int run_and_watch(const char *const *command, const char *output,
                         const struct fs_options *options) {
  const char *outer = getenv(FS_RUN_LOG);
  const char *log = fs_sprintf("%s", outer ? outer : ""), *own_log = fs_scratch_file();
  setenv(FS_RUN_LOG, own_log, 1);
  fs_defer_interrupts();
  int status = fs_spawn(command, NULL);
  setenv(FS_RUN_LOG, log, 1);
  json_t *events = fs_keep(fs_log_read(own_log));
  const json_t *last = json_array_get(events, json_array_size(events) - 1);
  /* The full-LTO and the ThinLTO input each make an event. */
  fs_each_item (event, events)
    if (event == last || fs_json_count(event, "clones") ||
        !fs_equal(fs_json_text(event, "event"), "link"))
      fs_log(json_incref(event), &fs_terminal);
  if (status == 0 && !last)
    warn_skipped(output, "no-bitcode",
                 "no input is LLVM bitcode, so nothing was specialized; compile with -flto",
                 options);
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

static void load_plugin(struct fs_strings *command, struct fs_link_line *line,
                        const struct fs_options *options) {
  enum fs_linker linker = options->linker;
  const char *plugin = fs_installed(FS_PLUGIN);
  if (access(plugin, R_OK))
    fs_die("cannot read the plugin '%s': %s; install funcspec-lto again", plugin, strerror(errno));
  setenv("FUNCSPEC_OUTPUT", line->output, 1);
  if (linker == FS_LINKER_LLD && !line->probe)
    fs_link_thin(line, options);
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
  const struct fs_options *options = settle_options(&line, own_name);
  fs_append(&command, gcc_linker ? gcc_linker : fs_find_linker(options->linker, &line));
  if (line.probe)
    quieten(&line);
  else if (!line.from_gcc)
    log_output(line.output, options);

  if (!line.from_gcc)
    load_plugin(&command, &line, options);
  else if (!line.probe)
    warn_skipped(line.output, "gcc",
                 "linked by GCC, so nothing was specialized; build with CC=funcspec-cc", options);
  fs_append_all(&command, line.rest.items);

  const char *const *final = packed ? fs_response_pack(command.items) : command.items;
  bool loads_lazily = options->linker == FS_LINKER_LLD || options->linker == FS_LINKER_MOLD;
  if (loads_lazily && !line.from_gcc && !line.probe)
    return run_and_watch(final, line.output, options);
  fs_exec(final);
}
