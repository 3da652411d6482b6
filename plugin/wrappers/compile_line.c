#include "plugin/wrappers/compile_line.h"

#include "plugin/wrappers/feature_test.h"

/* Only those whose operand could pass for a flag or for a feature test's source, or is needed. */
static bool takes_operand(const char *flag) {
  return fs_matches(
      flag, "-@(o|target|mllvm|mmlir|M[FTQ]|X@(linker|clang|flang|assembler|preprocessor))");
}

struct fs_compile_line fs_compile_line_parse(const struct fs_strings *words) {
  struct fs_compile_line line = {*words, fs_allocate(words->count + 1, sizeof(bool)), "", false};
  struct fs_strings inputs = {0};
  const char *output = "a.out";
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    if (line.is_operand[i] && fs_equal(words->items[i - 1], "-o"))
      output = word;
    else if (line.is_operand[i] && fs_equal(words->items[i - 1], "-target"))
      line.target = word;
    else if (!line.is_operand[i] && fs_after(word, "--target="))
      line.target = fs_after(word, "--target=");
    else if (!line.is_operand[i] && *word != '-')
      fs_append(&inputs, word);
    line.is_operand[i + 1] = !line.is_operand[i] && takes_operand(word);
  }
  line.feature_test = fs_is_feature_test(output, &inputs);
  return line;
}

const char *fs_last_flag(const struct fs_compile_line *line, const char *pattern) {
  for (size_t i = line->words.count; i--;)
    if (!line->is_operand[i] && fs_matches(line->words.items[i], pattern))
      return line->words.items[i];
  return NULL;
}
