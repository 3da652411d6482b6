#include "plugin/link/session.h"

#include "lto/core/output_name.h"
#include "lto/report/path.h"

#include <string.h>
#include <sys/stat.h>

struct output {
  const char *option, *path;
  bool is_code; /* so an earlier link may have left code there */
};

static bool is_same_file(const char *path, const struct stat *file) {
  struct stat other;
  return path && !stat(path, &other) && other.st_dev == file->st_dev &&
         other.st_ino == file->st_ino;
}

/* The file that an argument may name: itself, or the value of a linker's option. */
static const char *file_in(const char *argument) {
  if (!strncmp(argument, "-T", 2))
    return argument + 2;
  bool ours = strstr(argument, "-plugin-opt") || strstr(argument, "-funcspec") ||
              strstr(argument, "-thinlto-");
  if (*argument == '-' && !ours && strchr(argument, '='))
    return strchr(argument, '=') + 1;
  return argument;
}

enum { START_BYTES = 256 };

/* The start of a file, as a string. It is empty if the file cannot be read. */
static const char *read_start(const char *path, char start[START_BYTES]) {
  FILE *file = fopen(path, "rb");
  start[file ? fread(start, 1, START_BYTES - 1, file) : 0] = 0;
  if (file)
    (void)fclose(file);
  return start;
}

/* Libraries and the members of thin archives are inputs that no argument spells out. */
static bool holds_code(const char *path) {
  static const char *const magics[] = {"\177ELF", "BC\xC0\xDE", "!<arch>", "!<thin>"};
  const char *start = read_start(path, (char[START_BYTES]){0});
  for (size_t i = 0; i < sizeof magics / sizeof *magics; i++)
    if (!strncmp(start, magics[i], strlen(magics[i])))
      return true;
  return false;
}

/* An earlier report is known by a field near its start. An empty file has nothing to lose. */
static bool may_replace_with_report(const char *path) {
  struct stat status;
  return !strncmp(path, "/dev/", strlen("/dev/")) || stat(path, &status) ||
         !S_ISREG(status.st_mode) || !status.st_size ||
         strstr(read_start(path, (char[START_BYTES]){0}), "\"tool_version\"");
}

static bool replaces_input(struct output output, const char *const *arguments,
                           const struct fs_settings *settings, const struct fs_options *options) {
  struct stat file;
  if (!output.path || stat(output.path, &file) || !S_ISREG(file.st_mode))
    return false;
  bool input = is_same_file(options->profile_use, &file) ||
               is_same_file(settings->sample_profile, &file) ||
               (!output.is_code && holds_code(output.path));
  for (; *arguments && !input; arguments++)
    input = is_same_file(file_in(*arguments), &file);
  return input;
}

static const char *expand(struct fs_arena *arena, const char *pattern,
                          const struct fs_settings *settings) {
  return pattern ? fs_with_output_name(arena, pattern, settings->output) : NULL;
}

bool fs_spares_inputs(const struct fs_settings *settings, const struct fs_options *options,
                      const struct fs_sink *sink) {
  fs_scratch(arena);
  const struct output outputs[] = {
      {"report", options->report ? fs_report_path(&arena, options->report, settings->output) : NULL,
       false},
      {"profile-generate", expand(&arena, options->profile_generate, settings), false},
      {"count-clones", expand(&arena, options->count_clones, settings), false},
      {"opt-remarks-filename", settings->remarks_file, false},
      {"stats-file", settings->statistics_file, false},
      {"time-trace", settings->trace_file, false},
      {"obj-path", settings->object_path, true},
  };
  const char *const *arguments = fs_command_line(sink);
  bool good = arguments != NULL;
  for (size_t i = 0; good && i < sizeof outputs / sizeof *outputs; i++) {
    good = !replaces_input(outputs[i], arguments, settings, options);
    if (!good)
      fs_say(sink, FS_ERROR,
             "%s= would overwrite %s, which holds code or belongs to this link; name another file",
             outputs[i].option, outputs[i].path);
  }
  const char *report = outputs[0].path;
  if (good && report && !(good = may_replace_with_report(report)))
    fs_say(sink, FS_ERROR, "report= would overwrite %s, which is not a report; name another file",
           report);
  return good;
}
