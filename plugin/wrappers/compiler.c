/* funcspec-cc, funcspec-c++ and funcspec-fc: the compiler of the plugin's own LLVM, with -flto and
 * ld.funcspec. They stand in for GCC in builds that know nothing of us, so they take its flags, and
 * whatever they add must be harmless to a call that only preprocesses or asks for a version. */
#include "lto/options.h"
#include "plugin/gcc/translate.h"
#include "plugin/support/process.h"
#include "plugin/support/response.h"
#include "plugin/wrappers/compile_line.h"
#include "plugin/wrappers/real_linker.h"
#include "plugin/wrappers/training.h"

#define USE_OUR_LINKER "-fuse-ld=funcspec"

/* The plugin is for ELF linkers, and clang has no LTO for the MSP430. */
static bool is_out_of_reach(const char *target) {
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

static struct fs_translation translate(const struct fs_compile_line *line,
                                       enum fs_compiler compiler) {
  struct fs_translation result = {.compiler = compiler};
  for (size_t i = 0; i < line->words.count; i++) {
    const char *word = line->words.items[i], *value;
    if (line->is_operand[i] || *word != '-')
      fs_append(&result.words, word);
    else if (!is_out_of_reach(line->target) &&
             ((value = fs_after(word, "-fuse-ld=")) || (value = fs_after(word, "--ld-path="))))
      fs_append(&result.words, redirect_linker(word, value));
    else if (fs_equal(word, "--param") && i + 1 < line->words.count)
      fs_translate_flag(&result, fs_sprintf("--param=%s", line->words.items[++i]));
    else if (fs_equal(word, "-lgfortran") && has_flang_runtime())
      fs_append_all(&result.words, FS_LIST("-lflang_rt.runtime", word, "-lm"));
    else
      fs_translate_flag(&result, word);
  }
  if (!line->feature_test)
    fs_note_dropped_flags(&result);
  return result;
}

/* What FUNCSPEC_OPTIONS means for a compiler. A bad option is left for the link to report. */
struct wishes {
  bool names_linker, deferral;
};

static struct wishes read_wishes(void) {
  struct fs_options options;
  fs_options_init(&options);
  fs_options_read_environment(&options, &fs_silence);
  struct wishes wishes = {options.linker != FS_LINKER_DEFAULT, fs_cpus_to_defer_for(&options) != 0};
  fs_options_free(&options);
  return wishes;
}

/* Some targets' link lines do not say what they are for, and some differ when they are for lld. */
static void add_linker(struct fs_strings *command, const struct fs_compile_line *line) {
  if (fs_is_foreign_triple(line->target) && !read_wishes().names_linker &&
      !fs_last_flag(line, "@(-fuse-ld|--ld-path)=*"))
    fs_append(command, fs_sprintf("-fuse-ld=%s", fs_installed(FS_SHIMS "/ld.lld")));
  else
    fs_append(command, USE_OUR_LINKER);
}

/* With machine code beside its bitcode, an object serves tools that know no LTO, and a static
 * library can be shipped. A build that asks for ThinLTO was written for LLVM, and is spared the
 * time. */
static bool wants_fat_object(const struct fs_compile_line *line, enum fs_compiler compiler) {
  return fs_last_flag(line, "-c") && (compiler == FS_FOR_CLANG || FUNCSPEC_MODERN_FLANG) &&
         !fs_last_flag(line, "-@(emit-llvm|flto=thin|fno-fat-lto-objects)");
}

/* In the compiler the plugin leaves loops for the link to vectorize; see lto/cpu/defer.h. */
static void defer_loops(struct fs_strings *command, const struct fs_compile_line *line,
                        enum fs_compiler compiler) {
  const char *lto = fs_last_flag(line, "-f@(lto|lto=*|no-lto)");
  if ((lto && fs_equal(lto, "-fno-lto")) || !read_wishes().deferral)
    return;
  const char *flag = fs_sprintf("-fpass-plugin=%s", fs_installed(FS_PLUGIN));
  if (compiler == FS_FOR_CLANG)
    fs_append_all(command, FS_LIST("-Xclang", flag));
  else if (fs_last_flag(line, "!(-*).[fF]?(or|OR|pp|PP|[0-9][0-9])")) /* with no source it warns */
    fs_append_all(command, FS_LIST("-Xflang", flag));
}

static void add_lto_flags(struct fs_strings *command, const struct fs_compile_line *line,
                          enum fs_compiler compiler) {
  if (fs_last_flag(line, "-@(E|S|fsyntax-only)")) /* with -flto, -S would write LLVM's IR */
    return;
  bool links = !fs_last_flag(line, "-c");
  if (is_out_of_reach(line->target)) {
    if (links && !line->feature_test && !fs_last_flag(line, "-@(M|MM|-version|print-*|dump*)"))
      fs_warn("the plugin cannot link for %s, so nothing is specialized", line->target);
    return;
  }
  if (links)
    add_linker(command, line);
  if (line->feature_test)
    return;
  fs_append(command, "-flto");
  if (wants_fat_object(line, compiler))
    fs_append(command, "-ffat-lto-objects");
  defer_loops(command, line, compiler);
}

/* GCC says nothing of an unused flag. dwz, which Debian's packaging runs, and valgrind cannot read
 * the DWARF 5 that clang writes. */
static void act_like_gcc(struct fs_strings *command, const struct fs_compile_line *line) {
  fs_append_all(command, FS_LIST("-Qunused-arguments", "-Wno-unknown-warning-option",
                                 "-fdebug-default-version=4"));
  if (!fs_last_flag(line, "-@(Werror|pedantic-errors)"))
    fs_append_all(command, fs_gcc_leniency);
}

/* In the environment, so that a recorded command line names no path of ours. */
static void offer_our_files(void) {
  /* Searched before PATH and /usr/bin, which may hold another copy of ld.funcspec, or none. */
  fs_prepend_path("COMPILER_PATH", fs_installed("bin"));
  /* It holds <funcspec.h> alone; the prefix's own could shadow any system header. */
  const char *headers = fs_installed(FS_SHIMS "/include");
  fs_prepend_path("C_INCLUDE_PATH", headers);
  fs_prepend_path("CPLUS_INCLUDE_PATH", headers);
}

int main(int argc, char **argv) {
  struct fs_strings arguments = {0}, command = {0};
  bool packed = argc > 1 && fs_response_expand((const char *const *)argv + 1, &arguments);
  enum fs_compiler compiler = fs_equal(FUNCSPEC_COMPILER, FS_FLANG) ? FS_FOR_FLANG : FS_FOR_CLANG;
  fs_append(&command, fs_llvm_tool(FUNCSPEC_COMPILER));

  if (argc > 1 && (fs_after(argv[1], "-cc1") || fs_equal(argv[1], "-fc1"))) {
    fs_append_all(&command, arguments.items);
  } else {
    struct fs_compile_line line = fs_compile_line_parse(&arguments);
    struct fs_translation translation = translate(&line, compiler);
    /* Ours come first, so that the build's -fno-lto or -gdwarf-5 wins. */
    add_lto_flags(&command, &line, compiler);
    if (compiler == FS_FOR_CLANG)
      act_like_gcc(&command, &line);
    fs_append_all(&command, translation.defaults.items);
    fs_append_all(&command, translation.words.items);
    fs_add_training_flags(&command);
  }
  offer_our_files();
  fs_exec(packed ? fs_response_pack(command.items) : command.items);
}
