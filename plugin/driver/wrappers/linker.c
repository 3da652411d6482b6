/* ld.funcspec: puts the plugin in the link line and runs the real linker. A wrapper is needed
 * because clang always names LLVMgold first, and a linker offers bitcode to its first plugin only.
 * Inside `funcspec run` this program also answers to `ld`, `lld` and `ld.lld`. */
#include "lto/options.h"
#include "plugin/driver/support/process.h"
#include "plugin/driver/support/report_names.h"
#include "plugin/driver/support/response.h"
#include "plugin/driver/support/run_log.h"
#include "plugin/driver/wrappers/link_line.h"
#include "plugin/driver/wrappers/link_thin.h"
#include "plugin/driver/wrappers/training.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The GNU name of the target if it is not this machine's, else null. */
static const char *foreign_target(const char *emulation) {
  static const struct {
    const char *emulation, *target;
  } targets[] = {{"elf_x86_64", "x86_64-linux-gnu"},      {"aarch64", "aarch64-linux-gnu"},
                 {"armelf_linux", "arm-linux-gnueabihf"}, {"armelf", "arm-none-eabi"},
                 {"elf64lriscv", "riscv64-linux-gnu"},    {"elf32lriscv", "riscv64-unknown-elf"}};
  struct utsname host;
  if (!emulation || uname(&host))
    return NULL;
  for (size_t i = 0; i < FS_COUNT(targets); i++)
    if (fs_after(emulation, targets[i].emulation))
      return fs_after(targets[i].target, host.machine) ? NULL : targets[i].target;
  return NULL;
}

static enum fs_linker default_linker(const char *own_name, const struct fs_link_line *line) {
  if (foreign_target(line->emulation)) /* the only one that links for every target */
    return FS_LINKER_LLD;
  /* Whoever calls `ld` by that name expects GNU ld's options and scripts. */
  return fs_equal(own_name, "ld") || !fs_find_program("ld.gold") ? FS_LINKER_BFD : FS_LINKER_GOLD;
}

static const char *find_linker(enum fs_linker linker, const struct fs_link_line *line) {
  const char *name = linker == FS_LINKER_GOLD ? "ld.gold" : "ld.bfd", *package = "binutils";
  const char *target = foreign_target(line->emulation);
  if (linker == FS_LINKER_LLD) {
    /* The one on PATH may be of another LLVM, and could not load the plugin. */
    name = fs_llvm_tool("ld.lld");
    package = "lld-" FUNCSPEC_LLVM_MAJOR;
  } else if (linker == FS_LINKER_MOLD) {
    name = "ld.mold";
    package = "mold";
  } else if (target) {
    name = fs_sprintf("%s-%s", target, name);
    package = fs_sprintf("binutils for %s", target);
  }
  const char *path = fs_find_program(name);
  if (!path)
    fs_die("cannot find %s; install %s, or choose another linker with linker=", name, package);
  return path;
}

/* Checks every option here, so that a mistake is reported alike under all four linkers. Adds the
 * words that depend on the build around this link, and returns the linker that was asked for. */
static enum fs_linker settle_options(struct fs_link_line *line, const char *own_name) {
  if (line->unknown_pass)
    fs_die("unknown pass in '--lto-pass=%s'; the only one is funcspec", line->unknown_pass);
  for (size_t i = 0; i < line->lld_words.count; i++)
    fs_append_options(line->lld_words.items[i]);
  /* `funcspec tune` must override a budget that the build passes on the command line. */
  const char *tuned = getenv("FUNCSPEC_TUNE_BUDGET");
  if (tuned)
    fs_append(&line->options, fs_sprintf("budget=%s", tuned));

  struct fs_options options;
  fs_options_init(&options);
  bool ok = fs_options_read_environment(&options, &fs_terminal);
  if (fs_ends_with(own_name, "lld"))
    options.linker = FS_LINKER_LLD;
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
  enum fs_linker linker = options.linker;
  fs_options_free(&options);
  if (!ok)
    exit(EXIT_FAILURE);
  return linker == FS_LINKER_DEFAULT ? default_linker(own_name, line) : linker;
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
                         const char *detail) {
  fs_warn("%s: %s", output, detail);
  fs_log_skip(log, output, reason, detail);
}

/* lld calls a pass plugin only if there is bitcode. Looking for some ourselves would mean copying
 * its library search, so we stay to see whether the plugin logged anything. */
static int run_lld(const char *const *command, const char *output) {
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
                 "no input is LLVM bitcode, so nothing was specialized; compile with -flto");
  json_decref(events);
  return status;
}

int main(int argc, char **argv) {
  struct fs_strings arguments = {0}, command = {0};
  bool packed = argc > 1 && fs_response_expand((const char *const *)argv + 1, &arguments);
  struct fs_link_line line = fs_link_line_parse(&arguments);
  enum fs_linker linker = settle_options(&line, fs_base_name(argv[0]));
  fs_append(&command, find_linker(linker, &line));
  if (line.probe)
    quieten(&line);

  if (!line.from_gcc) {
    const char *plugin = fs_installed(FS_PLUGIN);
    if (access(plugin, R_OK))
      fs_die("cannot read the plugin '%s': %s; install funcspec-lto again", plugin,
             strerror(errno));
    setenv("FUNCSPEC_OUTPUT", line.output, 1);
    if (linker == FS_LINKER_LLD && !line.probe)
      fs_link_thin(&line);
    (linker == FS_LINKER_LLD ? load_in_lld : load_by_gold_api)(&command, plugin, &line.options);
  } else if (!line.probe) {
    warn_skipped(getenv(FS_RUN_LOG), line.output, "gcc",
                 "linked by GCC, so nothing was specialized; build with CC=funcspec-cc");
  }
  fs_append_all(&command, line.rest.items);

  const char *const *final = packed ? fs_response_pack(command.items) : command.items;
  if (!line.from_gcc && linker == FS_LINKER_LLD && !line.probe)
    return run_lld(final, line.output);
  fs_exec(final);
}
