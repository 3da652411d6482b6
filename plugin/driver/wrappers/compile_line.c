#include "plugin/driver/wrappers/compile_line.h"

#include "plugin/driver/wrappers/feature_test.h"

#include <fnmatch.h>

/* Only those whose operand could pass for a flag, or for a feature test's source. */
static bool takes_operand(const char *flag) {
  return !fnmatch("-@(o|mllvm|mmlir|M[FTQ]|X@(linker|clang|flang|assembler|preprocessor))", flag,
                  FNM_EXTMATCH);
}

struct fs_compile_line fs_compile_line_parse(const struct fs_strings *words) {
  struct fs_compile_line line = {*words, fs_allocate(words->count + 1, sizeof(bool)), false};
  struct fs_strings inputs = {0};
  const char *output = "a.out";
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    if (line.is_operand[i] && fs_equal(words->items[i - 1], "-o"))
      output = word;
    else if (!line.is_operand[i] && *word != '-')
      fs_append(&inputs, word);
    line.is_operand[i + 1] = !line.is_operand[i] && takes_operand(word);
  }
  line.feature_test = fs_is_feature_test(output, &inputs);
  return line;
}

const char *fs_last_flag(const struct fs_compile_line *line, const char *pattern) {
  for (size_t i = line->words.count; i--;)
    if (!line->is_operand[i] && !fnmatch(pattern, line->words.items[i], FNM_EXTMATCH))
      return line->words.items[i];
  return NULL;
}
