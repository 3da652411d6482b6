#include "plugin/wrappers/wrappers.h"

/* Only those whose operand could pass for a flag or for a feature test's source, or is needed. */
static bool takes_operand(const char *flag) {
  return fs_matches(
      flag, "-@(o|x|target|mllvm|mmlir|M[FTQ]|X@(linker|clang|flang|assembler|preprocessor))");
}

static bool is_source(const char *input) {
  return fs_matches(input, "*.@([cCimM]|ii|mm|cc|cp|cxx|cpp|CPP|c++|cppm|"
                           "[fF]?(or|OR|pp|PP|tn|TN|[0-9][0-9]))");
}

/* Autoconf's are known by their input, since the first one names no output. The compiler calls its
 * temporary object conftest-XXXXXX.o. */
bool fs_is_feature_test(const char *output, const struct fs_strings *arguments) {
  fs_each_string (argument, arguments->items)
    if (fs_matches(fs_base_name(argument), "conftest@(.*|-??????.o)"))
      return true;
  return fs_matches(fs_absolute(output), "@(/dev/null|*/meson-private/*|"
                                         "*/CMakeFiles/@(CMakeScratch|CMakeTmp|*/CompilerId*)/*)");
}

struct fs_compile_line fs_compile_line_parse(const struct fs_strings *words) {
  struct fs_compile_line line = {.is_operand = fs_allocate(words->count + 1, sizeof(bool)),
                                 .target = ""};
  struct fs_strings inputs = {0};
  const char *language = "none";
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    bool is_operand = line.is_operand[line.words.count];
    const char *owner = is_operand ? words->items[i - 1] : "";
    if (fs_equal(owner, "-o")) {
      line.output = word;
    } else if (fs_equal(owner, "-target")) {
      line.target = word;
    } else if (fs_equal(owner, "-x")) {
      language = word;
    } else if (is_operand) {
      /* nothing to learn from it */
    } else if (fs_after(word, "--target=")) {
      line.target = fs_after(word, "--target=");
    } else if (fs_matches(word, "-o*.o")) {
      line.output = fs_after(word, "-o");
    } else if (fs_after(word, "-x")) {
      language = fs_after(word, "-x");
    } else if (fs_equal(word, "--param") && i + 1 < words->count) {
      word = fs_sprintf("--param=%s", words->items[++i]);
    } else if (*word != '-' || !word[1]) {
      fs_append(&inputs, word);
      if (fs_equal(language, "none") ? is_source(word) : !fs_after(language, "assembler"))
        fs_append(&line.sources, word);
    }
    fs_append(&line.words, word);
    line.is_operand[line.words.count] = !is_operand && takes_operand(word);
  }
  line.feature_test = fs_is_feature_test(line.output ? line.output : "a.out", &inputs);
  return line;
}

const char *fs_last_flag(const struct fs_compile_line *line, const char *pattern) {
  for (size_t i = line->words.count; i--;)
    if (!line->is_operand[i] && fs_matches(line->words.items[i], pattern))
      return line->words.items[i];
  return NULL;
}
