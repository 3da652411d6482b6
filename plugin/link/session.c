/* Every route to the engine ends here, so all of them read the same options and tell the same
 * story. */
#include "plugin/link/session.h"

#include "plugin/link/run_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
  const char *reason, *detail;
} skips[] = {
    [FS_SKIP_NO_BITCODE] = {"no-bitcode", "no input is LLVM bitcode, so nothing was specialized; "
                                          "compile with clang -O2 -flto, or with funcspec-cc"},
    [FS_SKIP_GCC_LTO] = {"gcc-lto", "the LTO objects are GCC's, so nothing was specialized; "
                                    "compile with clang -O2 -flto, or with funcspec-cc"},
    [FS_SKIP_LLVMGOLD] = {"llvmgold", "LLVMgold.so is loaded too and takes all bitcode, so nothing "
                                      "was specialized; link with -fuse-ld=funcspec"},
    [FS_SKIP_THIN_LLD] = {"thin-lld",
                          "ThinLTO input is not specialized by lld's own backends; compile "
                          "with -flto=full, or see thinlto.md on -fuse-ld=funcspec"},
};

static struct {
  struct fs_options options;
  enum { UNREAD, GOOD, BAD } environment;
  const char *output;
} session;

static void emit(void *context, enum fs_severity severity, const char *message) {
  const struct fs_sink *linker = context;
  if (severity == FS_WARNING)
    fprintf(stderr, "warning: " FS_MESSAGE_PREFIX "%s\n", message);
  else
    linker->emit(linker->context, severity, message);
}

struct fs_sink fs_advice_sink(const struct fs_sink *linker) {
  return (struct fs_sink){emit, (void *)linker};
}

struct fs_options *fs_session_options(const struct fs_sink *sink) {
  if (session.environment == UNREAD) {
    fs_options_init(&session.options);
    session.environment = fs_options_read_environment(&session.options, sink) ? GOOD : BAD;
  }
  return session.environment == GOOD ? &session.options : NULL;
}

void fs_session_set_output(const char *path) {
  session.output = path;
}

/* lld tells a pass nothing of the link, so ld.funcspec leaves the name in the environment. */
static const char *output(void) {
  return session.output ? session.output : getenv("FUNCSPEC_OUTPUT");
}

void fs_log_link(const char *output, const struct fs_outcome *outcome, const struct fs_sink *sink) {
  fs_log(json_pack("{ss so? sI sI sI sf}", "event", "link", "output", json_string(output), "clones",
                   (json_int_t)outcome->clones, "growth_bytes", (json_int_t)outcome->growth_bytes,
                   "budget_bytes", (json_int_t)outcome->budget_bytes, "saved_cycles",
                   outcome->saved_cycles),
         sink);
}

bool fs_session_run(LLVMModuleRef module, LLVMTargetMachineRef machine, bool linking,
                    const struct fs_sink *sink) {
  struct fs_sink advice = fs_advice_sink(sink);
  struct fs_link link = {fs_session_options(sink), &advice, machine, .output = output()};
  const char *const *arguments = linking ? fs_command_line(sink) : NULL;
  struct fs_settings settings = {.output = link.output};
  if (!link.options ||
      (linking && (!arguments || !fs_spares_inputs(&settings, link.options, sink))))
    return false;
  if (linking)
    link.traits = fs_traits_of(arguments);
  if (linking && !session.output) /* the other linkers have shown their inputs */
    fs_warn_of_untrained_arguments(arguments, link.options, sink);
  if (!machine) {
    fs_say(sink, FS_ERROR,
           "there is no target to measure code size for; give the module a target triple, or "
           "pass -mtriple");
    return false;
  }
  struct fs_outcome outcome;
  if (!fs_run(module, &link, &outcome))
    return true;
  fs_log_link(link.output, &outcome, &advice);
  char spent[sizeof "-9223372036854775808"];
  (void)snprintf(spent, sizeof spent, "%" PRId64, outcome.most_growth_bytes);
  if (outcome.clones)
    setenv(FS_SPENT_BYTES, spent, 1);
  return outcome.changed;
}

void fs_session_skip(enum fs_skip why, const struct fs_sink *sink) {
  const struct fs_options *options = fs_session_options(sink);
  if (!options)
    return;
  struct fs_sink advice = fs_advice_sink(sink);
  if (options->budget.kind != FS_BUDGET_OFF)
    fs_say(&advice, FS_WARNING, "%s", skips[why].detail);
  fs_log_skipped(output(), skips[why].reason, skips[why].detail, &advice);
}
