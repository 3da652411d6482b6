#include "plugin/wrappers/wrappers.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static void log_object(const char *path) {
  fs_log(json_pack("{ss ss ss}", "event", "object", "path", fs_escape_path(fs_absolute(path)),
                   "before", fs_file_stamp(path)),
         &fs_terminal);
}

static void log_objects(const struct fs_compile_line *line) {
  if (line->output)
    log_object(line->output);
  fs_each_string (source, line->output ? NULL : line->sources.items) {
    const char *name = fs_base_name(source), *dot = strrchr(name, '.');
    log_object(fs_sprintf("%.*s.o", dot ? (int)(dot - name) : INT_MAX, name));
  }
}

static bool is_clang(const struct fs_strings *command) {
  return !fs_after(fs_base_name(command->items[0]), "flang");
}

/* flang takes no directory for the counts, and goes by the LLVM_PROFILE_FILE of the training. */
static const char *profile_flag(const struct fs_strings *command, const char *directory) {
  const char *counts = getenv(FS_CLANG_COUNTS);
  if (counts)
    return is_clang(command) ? fs_sprintf("-fprofile-generate=%s", counts) : "-fprofile-generate";
  const char *profile = fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, directory);
  return access(profile, F_OK) ? NULL : fs_sprintf("-fprofile-use=%s", profile);
}

/* scripts/cmake/funcspec-training.cmake gives the same flags. Static functions are named without
 * their directory, so that the profile holds in another checkout. clang's warnings of a changed
 * function would fail a build under -Werror, and a feature test whose `main` is not the profile's;
 * the link says how much has changed instead. */
static void add_flags(struct fs_strings *command, const char *flag, bool compiles) {
  bool clang = is_clang(command);
  if (clang)
    fs_append_all(command, FS_LIST("--start-no-unused-arguments", "-Wno-backend-plugin"));
  if (compiles)
    fs_append_all(command, FS_LIST(flag, "-mllvm", "-static-func-full-module-prefix=false"));
  else if (fs_after(flag, "-fprofile-generate")) /* a link needs the run-time */
    fs_append(command, flag);
  /* With %c in the name of their file, these counts too are kept however a process ends. */
  if (fs_after(flag, "-fprofile-generate") && compiles)
    fs_append_all(command, FS_LIST("-mllvm", "-runtime-counter-relocation"));
  if (clang)
    fs_append(command, "--end-no-unused-arguments");
}

static bool is_called_by_ccache(void) {
  const char *parent = fs_real_path(fs_sprintf("/proc/%d/exe", getppid()));
  return parent && fs_ends_with(parent, "ccache");
}

/* ccache knows an object by its arguments and its preprocessed source, and does not see our
 * options. So what they change goes into that text, as a macro. Its direct mode would skip the
 * preprocessor, but gives up on an included file that is not a regular one. */
static void inform_cache(struct fs_strings *command, const struct fs_options *options) {
  uint64_t profile =
      options->use ? fs_file_digest(fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, options->use)) : 0;
  const char *macro = fs_sprintf("-DFUNCSPEC_OBJECTS=%u,%d,%" PRIu64, fs_cpus_to_defer_for(options),
                                 options->fast_cpu_math, profile);
  fs_append_all(command, FS_LIST("-dD", macro, "-include", "/dev/null"));
}

void fs_add_training_flags(struct fs_strings *command, const struct fs_compile_line *line,
                           const struct fs_options *options) {
  if (is_clang(command) && fs_last_flag(line, "-E") && is_called_by_ccache())
    inform_cache(command, options);
  if (!options->use)
    return;
  if (fs_last_flag(line, "-c") && getenv(FS_TRAINING))
    log_objects(line);

  struct fs_strings edited = {0};
  const char *flag = profile_flag(command, options->use);
  fs_append(&edited, command->items[0]);
  if (flag)
    add_flags(&edited, flag, line->sources.count || fs_last_flag(line, "-c"));
  /* As in a link, this directory overrules one that the build itself names. */
  fs_each_string (word, command->items + 1)
    if (!fs_matches(word, "-fprofile-use=*/" FS_TRAINED_CLANG_PROFILE))
      fs_append(&edited, word);
  *command = edited;
}
