/* funcspec-cc, funcspec-c++ and funcspec-fc: the compiler of the plugin's own LLVM, with -flto and
 * ld.funcspec. They stand in for GCC in builds that know nothing of us, so they take its flags, and
 * whatever they add must be harmless to a call that only preprocesses or asks for a version. */
#include "plugin/gcc/flags.h"
#include "plugin/wrappers/wrappers.h"

#define USE_OUR_LINKER "-fuse-ld=funcspec"
#define HUSH "--start-no-unused-arguments"

static const enum fs_compiler compiler = FUNCSPEC_FOR_FLANG ? FS_FOR_FLANG : FS_FOR_CLANG;
static const bool writes_fat_objects = !FUNCSPEC_FOR_FLANG || FUNCSPEC_MODERN_FLANG;
static struct fs_options options; /* those of FUNCSPEC_OPTIONS */

/* The plugin is for ELF linkers, and clang has no LTO for the MSP430. */
static bool is_unsupported(const char *target) {
  return fs_matches(target, "*@(wasm|windows|mingw|cygwin|uefi|apple|darwin|aix|nvptx|msp430)*");
}

/* A linker that the build asks for is still used, but behind ld.funcspec. The choice goes in the
 * environment because any -Wl argument turns `cc -v` into a link. */
static const char *redirect_linker(const char *argument, const char *linker) {
  const char *kind = fs_linker_kind(linker), *name = fs_base_name(linker);
  if (kind)
    fs_append_options(fs_sprintf("linker=%s", kind));
  if (kind || !*name || fs_equal(name, "ld"))
    return USE_OUR_LINKER;
  if (!fs_equal(name, "funcspec") && !fs_equal(name, "ld.funcspec"))
    fs_warn("'%s' links without the plugin; use gold, bfd, lld or mold", argument);
  return argument;
}

/* A C link of Fortran objects names gfortran's run-time, and needs flang's as well. */
static bool has_flang_runtime(void) {
  return FUNCSPEC_MODERN_FLANG && fs_find_program(fs_llvm_tool(FS_FLANG));
}

/* The build's own arguments, as LLVM's compiler should get them. */
static struct fs_compile_line translate(const struct fs_strings *arguments) {
  struct fs_compile_line line = fs_compile_line_parse(arguments);
  struct fs_translation result = fs_translation_for(compiler, line.target);
  size_t at = result.line.count;
  for (size_t i = 0; i < line.words.count; i++)
    if (!line.is_operand[i])
      fs_append(&result.line, line.words.items[i]);

  for (size_t i = 0; i < line.words.count; at += !line.is_operand[i++]) {
    const char *word = line.words.items[i], *value;
    if (line.is_operand[i] || *word != '-')
      fs_append(&result.words, word);
    else if (!is_unsupported(line.target) &&
             ((value = fs_after(word, "-fuse-ld=")) || (value = fs_after(word, "--ld-path="))))
      fs_append(&result.words, redirect_linker(word, value));
    else if (fs_equal(word, "-lgfortran") && has_flang_runtime())
      fs_append_all(&result.words, FS_LIST("-lflang_rt.runtime", word, "-lm"));
    else if (writes_fat_objects || !fs_matches(word, "-f?(no-)fat-lto-objects"))
      fs_translate_flag(&result, at);
  }
  if (!line.feature_test)
    fs_tell_of_lost_flags(&result);
  fs_append_all(&result.defaults, result.words.items);
  return fs_compile_line_parse(&result.defaults);
}

/* Some targets' link lines do not say what they are for, and some differ when they are for lld. */
static void add_linker(struct fs_strings *command, const struct fs_compile_line *line) {
  if (fs_is_foreign_triple(line->target) && options.linker == FS_LINKER_DEFAULT &&
      !fs_last_flag(line, "@(-fuse-ld|--ld-path)=*"))
    fs_append(command, fs_sprintf("-fuse-ld=%s", fs_installed(FS_SHIMS "/ld.lld")));
  else
    fs_append(command, USE_OUR_LINKER);
}

/* With machine code beside its bitcode, an object serves tools that know no LTO, and a static
 * library can be shipped. A build that asks for ThinLTO was written for LLVM, and is spared the
 * time. With -funified-lto, clang would move the vtables out of the machine code. */
static bool wants_fat_object(const struct fs_compile_line *line) {
  return fs_last_flag(line, "-c") && writes_fat_objects &&
         !fs_last_flag(line, "-@(emit-llvm|flto=thin|funified-lto|fno-fat-lto-objects)");
}

/* In the compiler the plugin leaves loops for the link to vectorize; see lto/cpu/defer.h. */
static void defer_loops(struct fs_strings *command, const struct fs_compile_line *line) {
  const char *lto = fs_last_flag(line, "-f@(lto|lto=*|no-lto)");
  if (fs_equal(lto, "-fno-lto") || !fs_cpus_to_defer_for(&options))
    return;
  const char *flag = fs_sprintf("-fpass-plugin=%s", fs_installed(FS_PLUGIN));
  if (compiler == FS_FOR_CLANG)
    fs_append_all(command, FS_LIST("-Xclang", flag));
  else if (line->sources.count) /* with no source it warns */
    fs_append_all(command, FS_LIST("-Xflang", flag));
}

static void add_lto_flags(struct fs_strings *command, const struct fs_compile_line *line) {
  if (fs_last_flag(line, "-@(E|S|fsyntax-only)")) /* with -flto, -S would write LLVM's IR */
    return;
  bool links = !fs_last_flag(line, "-c");
  if (is_unsupported(line->target)) {
    if (links && !line->feature_test && !fs_last_flag(line, "-@(M|MM|-version|print-*|dump*)"))
      fs_warn("the plugin cannot link for %s, so nothing is specialized", line->target);
    return;
  }
  if (links)
    add_linker(command, line);
  if (line->feature_test)
    return;
  fs_append(command, "-flto");
  if (wants_fat_object(line))
    fs_append(command, "-ffat-lto-objects");
  defer_loops(command, line);
}

/* dwz, which Debian's packaging runs, and valgrind cannot read the DWARF 5 that clang writes. */
static void act_like_gcc(struct fs_strings *command, const struct fs_compile_line *line) {
  fs_append_all(command,
                FS_LIST("-Wno-unknown-warning-option", "-Wno-deprecated-ofast",
                        "-Wno-error=unused-command-line-argument", "-fdebug-default-version=4"));
  if (!fs_last_flag(line, "-@(Werror|pedantic-errors)"))
    fs_append_all(command, fs_gcc_leniency);
}

/* GCC says nothing of a flag that is for another step, such as -L with -c, so clang must not. But
 * a flag for the code that clang leaves unused while it compiles has been lost, as
 * -fstack-clash-protection is on 32-bit Arm. Those flags are left open to clang's warning. */
static void add_words_for_clang(struct fs_strings *command, const struct fs_compile_line *line) {
  bool may_warn = line->sources.count && !fs_last_flag(line, HUSH), hushed = true;
  for (size_t i = 0; i < line->words.count; i++) {
    const char *word = line->words.items[i];
    if (may_warn && !line->is_operand[i] && *word == '-' &&
        hushed == fs_matches(word, "-@(f!(use-ld=*|?(no-)rtlib-*)|m!(?(no-)daz-ftz))")) {
      hushed = !hushed;
      fs_append(command, hushed ? HUSH : "--end-no-unused-arguments");
    }
    fs_append(command, word);
  }
}

/* Our flags come first, so that the build's -fno-lto or -gdwarf-5 wins. */
static void add_arguments(struct fs_strings *command, const struct fs_compile_line *line) {
  if (compiler == FS_FOR_CLANG) {
    fs_append(command, HUSH);
    add_lto_flags(command, line);
    act_like_gcc(command, line);
    add_words_for_clang(command, line);
    return;
  }
  if (FUNCSPEC_MODERN_FLANG && !line->sources.count)
    fs_append(command, "-Qunused-arguments");
  add_lto_flags(command, line);
  fs_append_all(command, line->words.items);
}

/* In the environment, so that a recorded command line names no path of ours. */
static void offer_our_files(void) {
  /* Searched before PATH and /usr/bin, which may hold another copy of ld.funcspec, or none. */
  fs_prepend_path("COMPILER_PATH", fs_installed("bin"));
  /* This directory holds only <funcspec.h>. The prefix's include/ could shadow a system header. */
  const char *headers = fs_installed(FS_SHIMS "/include");
  fs_prepend_path("C_INCLUDE_PATH", headers);
  fs_prepend_path("CPLUS_INCLUDE_PATH", headers);
}

int main(int argc, char **argv) {
  struct fs_strings arguments = {0}, command = {0};
  bool packed = argc > 1 && fs_response_expand((const char *const *)argv + 1, &arguments);
  fs_append(&command, fs_llvm_tool(FUNCSPEC_COMPILER));

  if (argc > 1 && (fs_after(argv[1], "-cc1") || fs_equal(argv[1], "-fc1"))) {
    fs_append_all(&command, arguments.items);
  } else {
    struct fs_compile_line line = translate(&arguments);
    fs_options_init(&options);
    fs_options_read_environment(&options, &fs_silence); /* the link reports a bad one */
    add_arguments(&command, &line);
    fs_add_training_flags(&command, &line, &options);
  }
  offer_our_files();
  fs_exec(packed ? fs_response_pack(command.items) : command.items);
}
