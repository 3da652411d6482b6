#include "plugin/wrappers/training.h"

#include "plugin/support/files.h"
#include "plugin/support/run_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a compiler's command asks for. */
struct job {
  bool compiles_only;
  const char *output; /* or null */
  struct fs_strings sources;
};

static bool is_source(const char *argument) {
  static const char *const suffixes[] = {".c", ".cc",  ".cp",  ".cpp", ".cxx", ".c++", ".i",  ".ii",
                                         ".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08"};
  const char *suffix = strrchr(argument, '.');
  for (size_t i = 0; suffix && *argument != '-' && i < FS_COUNT(suffixes); i++)
    if (!strcasecmp(suffix, suffixes[i]))
      return true;
  return false;
}

static struct job read_job(const struct fs_strings *command) {
  struct job job = {0};
  for (const char *const *at = command->items + 1; *at; at++) {
    if (fs_equal(*at, "-c"))
      job.compiles_only = true;
    else if (fs_equal(*at, "-o") && at[1])
      job.output = *++at;
    else if (fs_after(*at, "-o") && fs_ends_with(*at, ".o"))
      job.output = *at + strlen("-o");
    else if (is_source(*at))
      fs_append(&job.sources, *at);
  }
  return job;
}

static void log_object(const char *path) {
  fs_log_append(getenv(FS_RUN_LOG),
                json_pack("{ss ss ss}", "event", "object", "path",
                          fs_escape_path(fs_absolute(path)), "before", fs_file_stamp(path)));
}

static void log_objects(const struct job *job) {
  if (job->output)
    log_object(job->output);
  for (size_t i = 0; !job->output && i < job->sources.count; i++) {
    const char *name = fs_base_name(job->sources.items[i]);
    log_object(fs_sprintf("%.*s.o", (int)(strrchr(name, '.') - name), name));
  }
}

/* That of use=, or null. A bad option is left for the link to report. */
static const char *trained_directory(void) {
  struct fs_options options;
  fs_options_init(&options);
  fs_options_read_environment(&options, &fs_silence);
  const char *directory = options.use ? fs_sprintf("%s", options.use) : NULL;
  fs_options_free(&options);
  return directory;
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
static void add_flags(struct fs_strings *command, const char *flag, const struct job *job) {
  bool clang = is_clang(command);
  if (clang)
    fs_append_all(command, FS_LIST("--start-no-unused-arguments", "-Wno-backend-plugin"));
  if (job->sources.count || job->compiles_only)
    fs_append_all(command, FS_LIST(flag, "-mllvm", "-static-func-full-module-prefix=false"));
  else if (fs_after(flag, "-fprofile-generate")) /* a link needs the run-time */
    fs_append(command, flag);
  /* With %c in the name of their file, these counts too are kept however a process ends. */
  if (fs_after(flag, "-fprofile-generate") && (job->sources.count || job->compiles_only))
    fs_append_all(command, FS_LIST("-mllvm", "-runtime-counter-relocation"));
  if (clang)
    fs_append(command, "--end-no-unused-arguments");
}

static bool uses_trained_profile(const char *argument) {
  return fs_after(argument, "-fprofile-use=") &&
         fs_ends_with(argument, "/" FS_TRAINED_CLANG_PROFILE);
}

static bool is_preprocessing_for_cache(const struct fs_strings *command) {
  bool preprocesses = false;
  for (size_t i = 1; i < command->count; i++)
    preprocesses |= fs_equal(command->items[i], "-E");
  const char *parent = preprocesses ? fs_real_path(fs_sprintf("/proc/%d/exe", getppid())) : NULL;
  return parent && fs_ends_with(parent, "ccache");
}

/* ccache knows an object by its arguments and its preprocessed source, and does not see our
 * options. So what they change goes into that text, as a macro. Its direct mode would skip the
 * preprocessor, but gives up on an included file that is not a regular one. */
static void inform_cache(struct fs_strings *command, const char *directory) {
  struct fs_options options;
  fs_options_init(&options);
  fs_options_read_environment(&options, &fs_silence);
  uint64_t profile =
      directory ? fs_file_digest(fs_sprintf("%s/" FS_TRAINED_CLANG_PROFILE, directory)) : 0;
  const char *macro = fs_sprintf("-DFUNCSPEC_OBJECTS=%u,%d,%" PRIu64,
                                 fs_cpus_to_defer_for(&options), options.fast_cpu_math, profile);
  fs_append_all(command, FS_LIST("-dD", macro, "-include", "/dev/null"));
  fs_options_free(&options);
}

void fs_add_training_flags(struct fs_strings *command) {
  const char *directory = trained_directory();
  if (is_clang(command) && is_preprocessing_for_cache(command))
    inform_cache(command, directory);
  if (!directory || command->count < 2 || fs_after(command->items[1], "-cc1") ||
      fs_equal(command->items[1], "-fc1"))
    return;
  struct job job = read_job(command);
  if (job.compiles_only && getenv(FS_TRAINING))
    log_objects(&job);

  struct fs_strings edited = {0};
  const char *flag = profile_flag(command, directory);
  fs_append(&edited, command->items[0]);
  if (flag)
    add_flags(&edited, flag, &job);
  /* As in a link, this directory overrules one that the build itself names. */
  for (size_t i = 1; i < command->count; i++)
    if (!uses_trained_profile(command->items[i]))
      fs_append(&edited, command->items[i]);
  *command = edited;
}

void fs_add_training_options(struct fs_strings *options) {
  const char *lines = getenv(FS_TRAINING);
  char *rest = fs_sprintf("%s", lines ? lines : "");
  for (const char *option; (option = strsep(&rest, "\n"));)
    if (*option)
      fs_append(options, option);
}

void fs_log_output(const struct fs_options *options, const char *output) {
  bool instrumented = options->profile_generate || options->count_clones || options->switch_clones;
  fs_log_append(getenv(FS_RUN_LOG),
                json_pack("{ss ss sb}", "event", "output", "path",
                          fs_escape_path(fs_absolute(output)), "instrumented", instrumented));
}
