/* One table of LLVMgold's words. Whatever is not in it is an option of the engine, or a mistake,
 * and the engine's parser says which. */
#include "plugin/link/settings.h"

#include "lto/split/tuning.h"
#include "plugin/link/session.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const struct fs_settings fs_default_settings = FS_DEFAULT_SETTINGS;

enum kind {
  FLAG,
  TEXT,
  NUMBER,
  /* The inputs themselves say what these would. */
  IGNORED,
  /* These ask for files that a distributed build would then miss. */
  DISTRIBUTED,
};

struct word {
  const char *name; /* a value follows unless the kind is FLAG */
  enum kind kind;
  size_t field;
  unsigned least, most;
};

#define FIELD(name) .field = offsetof(struct fs_settings, name)

static const struct word words[] = {
    {"O", NUMBER, FIELD(level), .most = 3},
    {"lto-partitions=", NUMBER, FIELD(partitions), .least = 1, .most = 1024},
    {"mcpu=", TEXT, FIELD(cpu)},
    {"mtriple=", TEXT, FIELD(triple)},
    {"dwo_dir=", TEXT, FIELD(dwo_directory)},
    {"extra-library-path=", TEXT, FIELD(library_path)},
    {"sample-profile=", TEXT, FIELD(sample_profile)},
    {"cs-profile-path=", TEXT, FIELD(context_profile)},
    {"cs-profile-generate", FLAG, FIELD(context_instrument)},
    {"whole-program-visibility", FLAG, FIELD(whole_program_visibility)},
    {"disable-verify", FLAG, FIELD(no_verify)},
    {"opt-remarks-filename=", TEXT, FIELD(remarks_file)},
    {"opt-remarks-passes=", TEXT, FIELD(remarks_passes)},
    {"opt-remarks-format=", TEXT, FIELD(remarks_format)},
    {"opt-remarks-hotness-threshold=", TEXT, FIELD(remarks_threshold)},
    {"opt-remarks-with-hotness", FLAG, FIELD(remarks_hotness)},
    {"stats-file=", TEXT, FIELD(statistics_file)},
    {"time-trace=", TEXT, FIELD(trace_file)},
    {"time-trace-granularity=", NUMBER, FIELD(trace_microseconds), .most = UINT_MAX},
    {"debug-pass-manager", FLAG, FIELD(debug_passes)},
    {"obj-path=", TEXT, FIELD(object_path)},
    {"save-temps", FLAG, FIELD(save_temps)},
    {"emit-llvm", FLAG, FIELD(emit_bitcode)},
    {"emit-asm", FLAG, FIELD(emit_assembly)},
    {"disable-output", FLAG, FIELD(no_output)},
    {"thinlto", .kind = IGNORED},
    {"unifiedlto", .kind = IGNORED},
    {"new-pass-manager", .kind = IGNORED},
    {"thinlto-index-only", .kind = DISTRIBUTED},
    {"thinlto-index-only=", .kind = DISTRIBUTED},
    {"thinlto-emit-imports-files", .kind = DISTRIBUTED},
    {"thinlto-prefix-replace=", .kind = DISTRIBUTED},
    {"thinlto-object-suffix-replace=", .kind = DISTRIBUTED},
};

/* What follows the entry's name in `text`, or null if `text` is another word. */
static const char *value_of(const struct word *entry, const char *text) {
  size_t length = strlen(entry->name);
  if (strncmp(text, entry->name, length) != 0)
    return NULL;
  if (entry->kind == NUMBER && fs_options_knows(text)) /* ONLY= is not O<level> */
    return NULL;
  bool has_value = entry->kind == NUMBER || entry->name[length - 1] == '=';
  return has_value || !text[length] ? text + length : NULL;
}

static bool store(const struct word *entry, const char *value, void *field,
                  const struct fs_sink *sink) {
  switch (entry->kind) {
  case FLAG:
    *(bool *)field = true;
    break;
  case TEXT:
    *(const char **)field = *value ? value : NULL;
    break;
  case NUMBER: {
    char *end;
    unsigned long long number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number < entry->least || number > entry->most) {
      fs_say(sink, FS_ERROR, "-plugin-opt=%s%s: expected a number from %u to %u", entry->name,
             value, entry->least, entry->most);
      return false;
    }
    *(unsigned *)field = (unsigned)number;
    break;
  }
  case IGNORED:
    break;
  case DISTRIBUTED:
    fs_say(sink, FS_ERROR,
           "-plugin-opt=%s%s: distributed ThinLTO is not supported in this form, because the plan "
           "is made between the steps; use distributor=PROGRAM instead",
           entry->name, value);
    return false;
  }
  return true;
}

bool fs_settings_take(struct fs_settings *settings, struct fs_options *options, const char *word,
                      const struct fs_sink *sink) {
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    const char *value = value_of(&words[i], word);
    if (value)
      return store(&words[i], value, (char *)settings + words[i].field, sink);
  }
  return fs_options_set(options, word, sink);
}

/* What was asked for that only one module can give, or null. */
static const char *need_for_one_module(const struct fs_settings *settings) {
  const struct {
    bool asked;
    const char *name;
  } needs[] = {
      {settings->output_kind == LDPO_REL, "-r"}, /* new hidden names could clash in a later link */
      {settings->emit_bitcode, "emit-llvm"},     {settings->emit_assembly, "emit-asm"},
      {settings->no_output, "disable-output"},   {settings->save_temps, "save-temps"},
  };
  for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
    if (needs[i].asked)
      return needs[i].name;
  return NULL;
}

bool fs_is_executable(const struct fs_settings *settings) {
  return settings->output_kind == LDPO_EXEC || settings->output_kind == LDPO_PIE;
}

static bool asks_to_split(const struct fs_options *options) {
  return options->thin == FS_THIN_SPLIT || (options->thin == FS_THIN_AUTO && options->distributor);
}

bool fs_settings_split(const struct fs_settings *settings, const struct fs_options *options,
                       int64_t thin_instructions) {
  bool large = options->thin == FS_THIN_AUTO && thin_instructions > FS_MOST_MERGED_INSTRUCTIONS;
  return thin_instructions >= 0 && (asks_to_split(options) || large) &&
         !need_for_one_module(settings);
}

/* A correct program comes before any other wish. Only an output that is itself one module leaves no
 * choice. */
static enum fs_shape avoid_merge(const struct fs_settings *settings,
                                 const struct fs_options *options, const char *conflict,
                                 const struct fs_sink *sink) {
  if (settings->emit_bitcode || settings->emit_assembly || settings->no_output) {
    fs_say(sink, FS_WARNING, "the ThinLTO input is merged into one module, although %s", conflict);
    return FS_ONE_MODULE;
  }
  if (settings->output_kind == LDPO_REL && options->profile_generate) {
    fs_say(sink, FS_ERROR, "profile-generate with -r needs the ThinLTO input as one module, and %s",
           conflict);
  } else if (settings->output_kind == LDPO_REL) {
    if (options->budget.kind != FS_BUDGET_OFF)
      fs_say(sink, FS_WARNING,
             "nothing was specialized, because -r needs the ThinLTO input as one module and %s",
             conflict);
  } else if (options->thin == FS_THIN_MERGE || need_for_one_module(settings)) {
    fs_say(sink, FS_WARNING, "the ThinLTO input is not merged, because %s", conflict);
  }
  return FS_SPLIT;
}

enum fs_shape fs_settings_shape(const struct fs_settings *settings,
                                const struct fs_options *options, int64_t thin_instructions,
                                const char *conflict, const struct fs_sink *sink) {
  if (fs_settings_split(settings, options, thin_instructions))
    return FS_SPLIT;
  struct fs_sink advice = fs_advice_sink(sink);
  if (conflict)
    return avoid_merge(settings, options, conflict, &advice);
  const char *need = need_for_one_module(settings);
  if (thin_instructions >= 0 && asks_to_split(options))
    fs_say(&advice, FS_WARNING, "the ThinLTO input is merged, because %s needs it as one module",
           need);
  return !need && options->jobs >= 0 && settings->partitions == 1 ? FS_PARTITIONED : FS_ONE_MODULE;
}
