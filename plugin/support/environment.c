#include "plugin/support/build.h"

#include "plugin/support/owned.h"

#include <string.h>
#include <sys/utsname.h>

/* Whether the wrappers do all that this command did, as they do for gcc-12 and not for mpicc. */
static bool is_plain_compiler(const char *command) {
  struct utsname running;
  return !uname(&running) &&
         fs_matches(command, fs_sprintf("*([ \t])?(*[/ ])?(%s-*linux*-|funcspec-)"
                                        "@(?(g)cc|[cg]++|clang?(++)|gfortran|flang|f77|f95|fc)"
                                        "?(-*)*([ \t])",
                                        running.machine));
}

/* A variable such as CC may hold flags after the program, and those stay. The wrapper has a bare
 * name, since make would split a path at its spaces. */
static void set_compiler(const char *variable, const char *wrapper) {
  const char *old = getenv(variable), *flags = old ? old : "";
  while (*flags && !(strchr(" \t", *flags) && flags[1] && strchr("-@", flags[1])))
    flags++;
  const char *program = old ? fs_sprintf("%.*s", (int)(flags - old), old) : "";
  if (*program && !is_plain_compiler(program))
    fs_warn("%s was '%s'; this build uses %s in its place", variable, program, wrapper);
  setenv(variable, fs_sprintf("%s%s", wrapper, flags), 1);
}

const char *fs_enter_build_environment(void) {
  const char *shims = fs_installed(FS_SHIMS);
  if (!fs_is_directory(shims))
    fs_die("cannot find '%s'; install funcspec-lto again", shims);
  fs_prepend_path("PATH", shims);
  /* A clang that is called by its full path looks here for its linker before anywhere else. */
  fs_prepend_path("COMPILER_PATH", shims);
  set_compiler("CC", "clang-funcspec");
  set_compiler("CXX", "clang++-funcspec");
  if (fs_find_program(fs_llvm_tool(FS_FLANG))) {
    set_compiler("FC", "flang-funcspec");
    set_compiler("F77", "flang-funcspec");
  }
  /* Left to itself, libtool finds these by their full paths, and splits those too. */
  setenv("LD", "ld", 0);
  setenv("NM", "nm", 0);
  setenv(FS_BUILD_ROOT, fs_absolute("."), 0);
  const char *log = fs_sprintf("%s/log", fs_scratch_directory());
  fs_write_file(log, "");
  setenv(FS_RUN_LOG, log, 1);
  return log;
}

struct fs_options *fs_default_options(void) {
  struct fs_options *options = fs_allocate(1, sizeof *options);
  fs_options_init(options);
  return options;
}

struct fs_options *fs_environment_options(void) {
  struct fs_options *options = fs_default_options();
  if (!fs_options_read_environment(options, &fs_terminal))
    exit(EXIT_FAILURE);
  return options;
}

struct fs_options *fs_with_words(struct fs_options *options, const char *const *words) {
  fs_each_string (word, words)
    if (!fs_options_set(options, word, &fs_terminal))
      exit(EXIT_FAILURE);
  return options;
}

const char *fs_option_word(const char *option) {
  struct fs_text text;
  fs_text_open(&text);
  fs_options_write_word(text.out, option);
  return fs_text_close(&text);
}

void fs_append_options(const char *words) {
  const char *old = getenv("FUNCSPEC_OPTIONS");
  setenv("FUNCSPEC_OPTIONS", old ? fs_sprintf("%s %s", old, words) : words, 1);
}
