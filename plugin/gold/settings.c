/* One table of LLVMgold's words. Whatever is not in it is an option of the engine, or a mistake,
 * and the engine's parser says which. */
#include "plugin/gold/settings.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum kind {
  FLAG,
  TEXT,
  NUMBER,
  /* These steer ThinLTO backends, and none runs: ThinLTO input is merged into the program. */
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
    {"jobs=", .kind = IGNORED},
    {"cache-dir=", .kind = IGNORED},
    {"cache-policy=", .kind = IGNORED},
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
           "-plugin-opt=%s%s: distributed ThinLTO is not supported, because the whole program "
           "is compiled in the link; drop the option, or use LLVMgold.so",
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
